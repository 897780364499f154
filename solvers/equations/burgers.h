#pragma once

#include <uqdeeponet/surrogate/base/layout.h>

#include <memory>

namespace UQDeepONet {

/// s_t + s s_x = viscosity s_xx on a periodic interval, from s = u at t = 0. Fourier modes,
/// dealiased by the 2/3 rule, with Cox and Matthews' fourth-order exponential steps. It picks its
/// own resolution and step as it goes, and throws if 32,768 points cannot resolve the solution.
///
/// Sensors and output points include both ends. The input is the sensors' trigonometric
/// interpolant; if the two ends differ, their mean counts.
class Burgers {
public:
  struct Parameters {
    double viscosity = 0.01;
    double length = 1;
    double end_time = 1;
    unsigned n_sensors = 101;
    unsigned n_points = 101;
    unsigned n_times = 101;
    /// The relative L2 error to stay below.
    double accuracy = 1e-6;
  };

  explicit Burgers(const Parameters &parameters);

  Layout layout() const;

  /// The output is (t, x).
  void solve(Span<const double> input, Span<double> output) const;

private:
  struct Transforms;

  Parameters parameters;
  std::shared_ptr<const Transforms> transforms;
};

} // namespace UQDeepONet
