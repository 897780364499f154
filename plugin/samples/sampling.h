#pragma once

#include <uqdeeponet/plugin/mpi/ranks.h>
#include <uqdeeponet/plugin/parameters/problem.h>
#include <uqdeeponet/plugin/samples/sample_store.h>

namespace UQDeepONet {

/// What gathering samples has cost so far.
struct SamplingTally {
  /// Solves that succeeded, and were not stored before.
  std::size_t n_solved = 0;
  /// On every rank: why one of the solves failed.
  std::string a_failure;
  /// Wall clock.
  double seconds = 0;
};

SampleStore store_of(const Problem &problem, SampleSet set);

/// The set's samples with these indices: from the output directory where they are stored, and
/// otherwise solved on all ranks and stored. Collective; only the root gets the samples. With data
/// files, every rank gets their whole set instead.
SolvedSet gather_samples(const Problem &problem, SampleSet set,
                         const std::vector<std::size_t> &indices, const Ranks &ranks,
                         Progress &progress, SamplingTally &tally);

} // namespace UQDeepONet
