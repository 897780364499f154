#pragma once

#include <uqdeeponet/surrogate/base/points.h>
#include <uqdeeponet/surrogate/base/random.h>

namespace UQDeepONet {

/// A periodic Gaussian random field on one axis, with covariance
/// amplitude^2 (-Laplacian + shift)^(-exponent) and no constant mode. The sensors' first and last
/// coordinates are one period apart.
class PeriodicField {
public:
  struct Parameters {
    double amplitude = 625;
    double shift = 25;
    double exponent = 4;
    /// With 0, all the modes that the sensors resolve.
    unsigned n_modes = 0;
  };

  PeriodicField(const Parameters &parameters, const Points &sensors);

  void draw(RandomKey key, Span<double> values) const;

private:
  /// Each mode's standard deviation, for its cosine and for its sine.
  std::vector<double> deviations;
  /// Where each sensor lies on the circle.
  std::vector<double> cosines;
  std::vector<double> sines;
};

} // namespace UQDeepONet
