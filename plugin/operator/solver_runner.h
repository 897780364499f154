#pragma once

#include <uqdeeponet/plugin/registry/solver.h>

#include <functional>
#include <mutex>

namespace UQDeepONet {

/// Runs a solver as concurrently as it allows.
class SolverRunner {
public:
  explicit SolverRunner(Concurrency concurrency) : concurrency(concurrency) {}

  /// Waits for its turn, and returns the seconds of the solve. Exceptions pass unchanged.
  double run(const std::function<void()> &solve) const;

  /// The same for a Solver, whose answer has to be finite.
  double run(const Solver &solver, Span<const double> input, Span<double> output) const;

  /// While a thread waits for its own WorkStream, TBB would give it a task of the caller's, which
  /// could then wait for a lock that the thread itself holds. Inside `work` it gets none.
  static void isolated(const std::function<void()> &work);

  /// How many solves run at once.
  unsigned n_workers() const;

  /// Runs task(0), ..., task(n - 1) where the solver may run.
  void for_each(std::size_t n, const std::function<void(std::size_t)> &task) const;

private:
  Concurrency concurrency;
  mutable std::mutex one_at_a_time;
};

} // namespace UQDeepONet
