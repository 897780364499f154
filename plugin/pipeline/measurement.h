#pragma once

#include <uqdeeponet/plugin/learning/calibration_record.h>
#include <uqdeeponet/plugin/parameters/problem.h>
#include <uqdeeponet/plugin/pipeline/summary.h>
#include <uqdeeponet/plugin/pipeline/summary_file.h>

namespace UQDeepONet {

/// Seconds per single query, with the mean field wherever the gate accepts.
double time_queries(const CompiledModel &model, const Gate &gate, const Matrix<double> &inputs);

/// Seconds per solve. Slow solves were timed well enough while they were sampled; the quick ones of
/// a registered solver are repeated with warm caches, as the queries are.
double time_solves(const Problem &problem, const SolvedSet &set);

/// Fills in all that the summary says of accuracy, gate and speed. Drops the failed solves, and
/// returns the outcomes of the others.
std::vector<Outcome> measure(const CompiledModel &model, const CalibrationRecord &calibration,
                             SolvedSet &test, const Settings &settings, const Costs &costs,
                             Summary &summary);

} // namespace UQDeepONet
