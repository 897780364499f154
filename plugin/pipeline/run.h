#pragma once

#include <uqdeeponet/plugin/files/model_file.h>
#include <uqdeeponet/plugin/mpi/ranks.h>
#include <uqdeeponet/plugin/parameters/problem.h>
#include <uqdeeponet/plugin/pipeline/summary.h>

namespace UQDeepONet {

/// Samples, trains, calibrates and tests, and fills the output directory, on which the root holds a
/// DirectoryLock. Samples and a model that are there already, and fit, are used again. Collective;
/// only the root gets the summary.
std::optional<Summary> run(const Problem &problem, const Ranks &ranks, Progress &progress);

/// Tests the stored model on the run's test samples, and writes the summary. Needs the same lock.
Summary test_stored_model(const Problem &problem, Progress &progress);

/// Whether a run of this problem would give this model, or has given the one that it grew from.
bool is_result_of(const StoredModel &stored, const Problem &problem);

} // namespace UQDeepONet
