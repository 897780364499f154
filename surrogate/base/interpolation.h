#pragma once

#include <uqdeeponet/surrogate/base/points.h>

#include <array>

namespace UQDeepONet {

/// Cubic Lagrange interpolation at one coordinate. An axis with fewer than four points lowers the
/// degree, and leaves the spare weights zero.
struct Stencil {
  std::array<std::size_t, 4> indices = {};
  std::array<double, 4> weights = {};

  double apply(Span<const double> values) const {
    double sum = 0;
    for (std::size_t k = 0; k < indices.size(); ++k)
      sum += weights[k] * values[indices[k]];
    return sum;
  }
};

/// Throws if x lies outside the axis.
Stencil cubic_stencil(const Axis &axis, double x);

/// For an evenly spaced axis that repeats after `n_cells`; x may lie anywhere.
Stencil periodic_cubic_stencil(const Axis &axis, std::size_t n_cells, double x);

/// The Lagrange weights at t of the nodes -1, 0, 1 and 2.
inline std::array<double, 4> even_cubic_weights(double t) {
  constexpr double sixth = 1. / 6;
  const double inner = t * (t - 1);
  const double outer = (t + 1) * (t - 2);
  return {
      {-sixth * inner * (t - 2), 0.5 * outer * (t - 1), -0.5 * outer * t, sixth * inner * (t + 1)}};
}

bool is_evenly_spaced(const Axis &axis);

/// The cell width of an evenly spaced axis.
inline double spacing(const Axis &axis) {
  return (axis.coordinates.back() - axis.coordinates.front()) /
         static_cast<double>(axis.size() - 1);
}

} // namespace UQDeepONet
