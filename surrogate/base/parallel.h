#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>

namespace UQDeepONet {

/// Limits the library's threads; 0 means all cores. The limit in force at the first parallel work
/// sizes Kokkos' thread pool, and a later limit cannot exceed that.
void set_thread_limit(unsigned limit);

/// The number of threads that parallel work uses.
unsigned n_threads();

/// Picks GPU number `index` modulo the number of GPUs. Call it before any parallel work.
void select_gpu(unsigned index);

/// Whether this build's Kokkos runs on a GPU.
bool has_gpu();

/// For example "2 threads (Kokkos OpenMP)".
std::string describe_hardware();

/// Runs task(0), ..., task(n - 1) on Kokkos' host threads, dealt out as they become free. Rethrows
/// a task's exception. Inside a task it is a plain loop.
void parallel_for(const char *label, std::size_t n, const std::function<void(std::size_t)> &task);

/// Calls `task(first, count)` for fixed blocks, so that rounding does not depend on the threads.
template <class Task>
void parallel_for_blocks(const char *label, std::size_t n, std::size_t block, const Task &task) {
  parallel_for(label, (n + block - 1) / block,
               [&](std::size_t i) { task(i * block, std::min(block, n - i * block)); });
}

/// Runs `work`, which may make Views and launch kernels, on the one thread that owns Kokkos.
void on_kokkos_thread(const std::function<void()> &work);

} // namespace UQDeepONet
