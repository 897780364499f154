#pragma once

#include <uqdeeponet/surrogate/base/matrix.h>

namespace UQDeepONet {

/// Turns a point into a learned trunk's input: each y = (coordinate - origin) / extent, with
/// sin(2^h pi y) and cos(2^h pi y) for h = 1, ..., n_harmonics.
struct TrunkFeatures {
  std::vector<double> origins;
  std::vector<double> extents;
  unsigned n_harmonics = 0;

  std::size_t size() const { return origins.size() * (1 + 2 * n_harmonics); }

  /// One row of features for each row of coordinates.
  Matrix<float> operator()(MatrixView<const double> points) const;
};

} // namespace UQDeepONet
