#pragma once

#include <uqdeeponet/surrogate/base/layout.h>

namespace UQDeepONet {

/// s(x) = the integral of u from 0 to x, at the sensors. It integrates u's piecewise cubic
/// interpolant, so it is of fourth order.
class Antiderivative {
public:
  struct Parameters {
    unsigned n_points = 100;
    double length = 1;
  };

  explicit Antiderivative(const Parameters &parameters);

  Layout layout() const;
  void solve(Span<const double> input, Span<double> output) const;

private:
  Parameters parameters;
};

} // namespace UQDeepONet
