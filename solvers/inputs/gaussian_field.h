#pragma once

#include <uqdeeponet/surrogate/base/grid_function.h>
#include <uqdeeponet/surrogate/base/random.h>

#include <functional>
#include <optional>

namespace UQDeepONet {

/// A stationary random field in one to three dimensions.
struct GaussianField {
  double length = 0.3;
  double deviation = 1;
  double mean = 0;
  /// Matern's nu. Empty for the squared exponential, exp(-r^2 / (2 length^2)).
  std::optional<double> smoothness = {};
  /// Whether the draw is the exponential of the Gaussian field.
  bool log_normal = false;
  /// Training draws have their longest waves larger by this share. An ensemble's members share
  /// their errors just beyond their samples, so the samples should reach past the queries.
  double training_stretch = 0.6;
};

/// Draws a GaussianField as a function of the point: a Fourier series on a padded periodic box,
/// summed on a fine grid.
class FieldSampler {
public:
  using Field = std::function<double(const double *x)>;

  /// The field is accurate in the bounding box of these points, and a little beyond.
  FieldSampler(const GaussianField &field, MatrixView<const double> points);

  Field draw(RandomKey key, bool for_training = false) const;

private:
  GaussianField field;
  Points grid;
  /// For each axis, the waves at its grid points: coordinates x waves.
  std::vector<Matrix<double>> waves;
  /// Of each product of waves, last axis fastest.
  std::vector<double> amplitudes;
};

} // namespace UQDeepONet
