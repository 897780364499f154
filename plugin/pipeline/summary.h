#pragma once

#include <uqdeeponet/plugin/operator/answer.h>
#include <uqdeeponet/plugin/operator/gate_settings.h>

#include <optional>

namespace UQDeepONet {

/// What the surrogate costs and saves. All times are of one core.
struct Economy {
  double seconds_per_solve = 0;
  double seconds_per_answer = 0;
  /// For the gate's decision alone.
  double seconds_per_refusal = 0;
  /// Training and calibration solves, and the training itself.
  double set_up_seconds = 0;
  double accepted = 0;
  double audit_rate = 0;

  /// With fallbacks and audits.
  double seconds_per_call() const {
    return accepted * (seconds_per_answer + audit_rate * seconds_per_solve) +
           (1 - accepted) * (seconds_per_refusal + seconds_per_solve);
  }
  double speed_up_per_answer() const { return seconds_per_solve / seconds_per_answer; }
  double overall_speed_up() const { return seconds_per_solve / seconds_per_call(); }

  /// Empty if the surrogate never pays.
  std::optional<double> break_even_calls() const;
};

/// The result of a run.
struct Summary {
  /// Of the ungated mean, over the test inputs that could be solved.
  double mean_error = 0;
  double median_error = 0;
  double p95_error = 0;
  double p99_error = 0;
  double max_error = 0;
  /// Spearman's, of score and error.
  double rank_correlation = 0;
  /// The part of the mean error that interpolating to the solver's meshes adds.
  double mean_transfer_error = 0;
  /// The mean error in both measures, of which the others use one, and in the outputs' own units.
  double error_about_zero = 0;
  double error_about_mean = 0;
  bool errors_about_mean = false;
  double root_mean_square_error = 0;
  /// Of the pointwise bands.
  double coverage = 0;
  double nominal_coverage = 0;

  Promise promise;
  Gate gate;
  /// Of the test inputs, all of which are checked.
  GateCounters counters;
  /// A share of the accepted ones.
  double missed = 0;
  /// What would help, if the gate is not certified.
  std::string advice;

  bool has_solver = true;
  Economy economy;
  std::size_t n_training = 0;
  std::size_t n_calibration = 0;
  std::size_t n_solved = 0;
  std::size_t n_failed = 0;
  std::string a_failure;
  bool model_reused = false;
  /// Wall clock, of this run.
  double sample_seconds = 0;
  double training_seconds = 0;
  double total_seconds = 0;
  std::string hardware;

  /// Fills in the errors and the shares. Needs the promise and the gate.
  void measure(const std::vector<Outcome> &test);

  std::string json() const;

  /// One sentence, labelled figures, and what to change if they are poor.
  std::string verdict() const;
  std::vector<std::pair<std::string, std::string>> rows() const;
  std::vector<std::string> remedies() const;
  /// All three, for a terminal.
  std::string table() const;
};

} // namespace UQDeepONet
