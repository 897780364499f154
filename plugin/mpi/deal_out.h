#pragma once

#include <uqdeeponet/plugin/mpi/ranks.h>

namespace UQDeepONet {

/// Jobs 0, ..., n_jobs - 1, each of which makes one row of numbers.
struct Jobs {
  std::size_t n_jobs = 0;
  std::size_t row_size = 0;
  /// How many this rank runs at once.
  std::size_t n_workers = 1;
  /// Fills one row per job, from `first` on.
  std::function<void(std::size_t first, MatrixView<double> rows)> run;
  /// On the root only, in any order of jobs.
  std::function<void(std::size_t job, Span<const double> row)> receive;
};

/// Collective. Each rank, the root too, takes the next jobs whenever it is free.
void deal_out(const Ranks &ranks, const Jobs &jobs);

} // namespace UQDeepONet
