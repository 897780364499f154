#include <uqdeeponet/plugin/operator/solver_runner.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/base/progress.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <deal.II/base/config.h>

#ifdef DEAL_II_WITH_TBB
#include <tbb/task_arena.h>
#endif

#include <atomic>
#include <future>

namespace UQDeepONet {

double SolverRunner::run(const std::function<void()> &solve) const {
  std::unique_lock lock(one_at_a_time, std::defer_lock);
  if (concurrency == Concurrency::none)
    lock.lock();
  const Stopwatch watch;
  if (concurrency == Concurrency::kernel)
    solve();
  else
    isolated(solve);
  return watch.seconds();
}

void SolverRunner::isolated(const std::function<void()> &work) {
#ifdef DEAL_II_WITH_TBB
  tbb::this_task_arena::isolate(work);
#else
  work();
#endif
}

double SolverRunner::run(const Solver &solver, Span<const double> input,
                         Span<double> output) const {
  const double seconds = run([&] { solver.solve(input, output); });
  UQDEEPONET_REQUIRE(all_finite(output), "The solver's answer is not finite.");
  return seconds;
}

unsigned SolverRunner::n_workers() const {
  return concurrency == Concurrency::none ? 1 : n_threads();
}

void SolverRunner::for_each(std::size_t n, const std::function<void(std::size_t)> &task) const {
  if (concurrency == Concurrency::kernel)
    return parallel_for("solves", n, task);

  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < n; i = next++)
      task(i);
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min<std::size_t>(n_workers(), n))
    helpers.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void> &helper : helpers)
    helper.get();
}

} // namespace UQDeepONet
