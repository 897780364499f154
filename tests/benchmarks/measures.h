#pragma once

#include <benchmark/benchmark.h>

#include <sys/resource.h>

namespace UQDeepONet {

inline benchmark::Counter per_second(double per_iteration) {
  return {per_iteration, benchmark::Counter::kIsIterationInvariantRate};
}

/// Of the whole process, so run one benchmark at a time to read it.
inline double peak_gigabytes() {
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e9;
}

} // namespace UQDeepONet
