#pragma once

// Functions that are known at scattered points, in one to three dimensions. Points are rows.

#include <uqdeeponet/surrogate/base/sparse_map.h>

#include <memory>
#include <optional>

namespace UQDeepONet {

/// Interpolates with a polyharmonic spline and a polynomial through the nearest points: cubic, and
/// quadratic in three dimensions. Any number of threads may share it.
class ScatteredPoints {
public:
  explicit ScatteredPoints(Matrix<double> points);

  const Matrix<double> &coordinates() const { return points; }
  double extent() const { return longest_side; }
  std::size_t size() const { return points.n_rows(); }

  /// The point that lies at x, to 1e-8 of the points' extent.
  std::optional<std::size_t> find(Span<const double> x) const;

  /// The points in a box.
  std::vector<std::size_t> within(Span<const double> low, Span<const double> high) const;

  /// Appends the weights of the points' values at x, as terms of that row.
  void add_weights(Span<const double> x, std::size_t row, std::vector<SparseMap::Term> &to) const;

  /// From the values of several components at the points to their values at the targets.
  SparseMap interpolation(MatrixView<const double> targets, std::size_t n_components) const;

private:
  struct Tree;
  std::vector<std::size_t> nearest(Span<const double> x, std::size_t count) const;

  Matrix<double> points;
  double longest_side = 0;
  std::shared_ptr<const Tree> tree;
};

/// The distinct points, rounded to 2^-30 of their extent and sorted, so that the result depends on
/// neither the order nor the rounding errors with which they were computed.
Matrix<double> distinct_points(MatrixView<const double> points);

/// At most `count` of the points, each as far as possible from those before it.
Matrix<double> spread_points(MatrixView<const double> points, std::size_t count);

} // namespace UQDeepONet
