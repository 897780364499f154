#pragma once

#include <uqdeeponet/plugin/learning/calibration_record.h>
#include <uqdeeponet/plugin/parameters/problem.h>
#include <uqdeeponet/plugin/pipeline/summary.h>

namespace UQDeepONet {

/// What a report is about.
struct Findings {
  const Problem &problem;
  const Summary &summary;
  const CompiledModel &model;
  const CalibrationRecord &calibration;
  /// Those that could be solved.
  const SolvedSet &test;
  std::vector<Outcome> outcomes;
};

class Gnuplot;

/// A figure's heading and caption, as plain text.
struct Caption {
  std::string heading;
  std::string explanation;
  bool is_wide = false;
};

/// Each adds one figure for each caption that it returns.
std::vector<Caption> plot_statistics(const Findings &findings, Gnuplot &plots);
std::vector<Caption> plot_cases(const Findings &findings, Gnuplot &plots);

/// Writes report.html. Without gnuplot it says so, and the report has no figures.
void write_report(const Findings &findings, Progress &progress);

} // namespace UQDeepONet
