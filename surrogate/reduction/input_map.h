#pragma once

#include <uqdeeponet/surrogate/base/matrix.h>
#include <uqdeeponet/surrogate/gate/gate.h>

namespace UQDeepONet {

/// Takes an input in canonical form to the branch's features, and measures how unlike the training
/// inputs it is.
struct InputMap {
  /// The standardized input is (input - centre) * scales.
  std::vector<double> centre;
  std::vector<double> scales;
  /// Principal components of the standardized training inputs, as orthonormal rows.
  Matrix<double> basis;
  /// The root mean square of the training inputs' coefficients in the basis.
  std::vector<double> deviations;
  /// Features are the coefficients in the basis times these. If empty, they are the standardized
  /// input itself.
  std::vector<double> feature_scales;

  bool reduces() const { return !feature_scales.empty(); }
  std::size_t n_features() const { return reduces() ? basis.n_rows() : centre.size(); }

  /// Fills `features` and returns the guards that the sensors decide. Overwrites `input`.
  GuardValues apply(Span<double> input, Span<float> features) const;

  /// Features x sensors: the derivative of the features by the input.
  Matrix<double> derivative() const;

  /// Features x sensors: the change of the input that raises each feature by one.
  Matrix<double> directions() const;
};

} // namespace UQDeepONet
