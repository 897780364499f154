#pragma once

#include <uqdeeponet/surrogate/base/layout.h>
#include <uqdeeponet/surrogate/base/random.h>

namespace UQDeepONet {

/// How several solves may run at once.
enum class Concurrency {
  /// Never.
  none,
  /// On threads that the caller's side starts.
  thread_safe,
  /// Inside a Kokkos host kernel. For thread-safe code that starts no threads or kernels itself.
  kernel
};

/// The expensive map that the surrogate stands in for.
class Solver {
public:
  virtual ~Solver() = default;

  virtual Layout layout() const = 0;

  /// The sizes are the layout's. Throws if there is no answer.
  virtual void solve(Span<const double> input, Span<double> output) const = 0;

  virtual Concurrency concurrency() const { return Concurrency::none; }
};

/// Where training, calibration and test inputs come from.
class InputDistribution {
public:
  virtual ~InputDistribution() = default;

  /// Fills in one whole input, as a function of the key alone. Calls never overlap.
  virtual void draw(RandomKey key, Span<double> input) const = 0;

  /// Training input number `index`. These may cover the distribution more evenly or more widely.
  virtual void spread(RandomKey key, std::size_t index, Span<double> input) const {
    draw(key[index], input);
  }
};

} // namespace UQDeepONet
