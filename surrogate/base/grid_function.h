#pragma once

#include <uqdeeponet/surrogate/base/points.h>

#include <array>

namespace UQDeepONet {

/// The piecewise cubic through values on an evenly spaced grid, of one to three axes with at least
/// four points each. Outside the grid it continues its outermost pieces.
class GridFunction {
public:
  /// The values have the last axis fastest.
  GridFunction(const Points &grid, Span<const double> values);

  /// `x` points to one coordinate per axis.
  double operator()(const double *x) const;

private:
  std::size_t dimension;
  std::array<double, 3> origins = {};
  std::array<double, 3> cells_per_length = {};
  std::array<std::size_t, 3> sizes = {};
  std::vector<double> values;
};

} // namespace UQDeepONet
