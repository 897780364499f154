#pragma once

#include <uqdeeponet/surrogate/base/interpolation.h>
#include <uqdeeponet/surrogate/base/layout.h>

#include <functional>

namespace UQDeepONet {

/// s_t = diffusion s_xx + reaction s^2 + u(x), with s = 0 at t = 0 and at both ends. Central
/// differences, Crank-Nicolson for the diffusion, and the reaction extrapolated to the half step:
/// second order in space and time. It takes more steps where the reaction is fast, and throws where
/// the solution blows up.
class ReactionDiffusion {
public:
  struct Parameters {
    double diffusion = 0.01;
    double reaction = 0.01;
    double length = 1;
    double end_time = 1;
    unsigned n_sensors = 100;
    unsigned n_points = 100;
    unsigned n_times = 100;
  };

  /// Fills in the source at every grid point for a time.
  using Source = std::function<void(double time, Span<double> values)>;

  explicit ReactionDiffusion(const Parameters &parameters);

  Layout layout() const;

  /// The output is (t, x).
  void solve(Span<const double> input, Span<double> output) const;

  /// With a source that changes in time.
  void solve(const Source &source, Span<double> output) const;

private:
  /// Whether the steps were short enough for the reaction.
  bool march(const Source &source, unsigned steps_per_output, Span<double> output) const;

  Parameters parameters;
  /// From the sensors to each grid point.
  std::vector<Stencil> stencils;
};

} // namespace UQDeepONet
