#pragma once

#include <uqdeeponet/surrogate/base/points.h>

namespace UQDeepONet {

/// Orthonormal fields on the output points, the most important first.
///
/// On a grid, the fields usually vary smoothly along the first axis (time, say), so a few profiles
/// span that axis: mode k at (i, rest) = sum over a of profiles(a, i) * modes(k, (a, rest)). That
/// cuts the memory and the work of a query several times.
struct OutputBasis {
  /// Orthonormal rows along the first axis. If empty, `modes` holds the fields themselves.
  Matrix<float> profiles;
  Matrix<float> modes;

  /// The leading modes and profiles that suffice for the pointwise deviation.
  std::size_t n_deviation_modes = 0;
  std::size_t n_deviation_profiles = 0;

  std::size_t n_modes() const { return modes.n_rows(); }
  bool factored() const { return !profiles.empty(); }

  /// The number of points that share one coordinate of the first axis. Only if factored.
  std::size_t slice_size() const { return modes.n_columns() / profiles.n_rows(); }

  bool fits(const Points &points) const;

  /// One field for each row of coefficients.
  Matrix<double> fields(MatrixView<const double> coefficients) const;

  std::vector<double> coefficients(Span<const double> field) const;
};

/// The cheapest part of `modes` that loses, on average, at most `allowed_loss` of a row of
/// `answers` or of `deviations`. Their rows are coefficients of typical means and of members'
/// differences from them, relative to the mean's norm.
OutputBasis compress_basis(MatrixView<const double> modes, const Points &points,
                           MatrixView<const double> answers, MatrixView<const double> deviations,
                           double allowed_loss);

} // namespace UQDeepONet
