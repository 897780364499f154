#pragma once

#include <uqdeeponet/surrogate/model/model.h>
#include <uqdeeponet/surrogate/reduction/symmetry.h>

namespace UQDeepONet {

/// The derivative of the ensemble's mean by the input, at one input, in double precision. It is
/// zero outside the input basis, holds the roll of the canonical form fixed, and is not certified.
class Jacobian {
public:
  Jacobian(const Model &model, Span<const double> input);

  void apply(Span<const double> input_change, Span<double> output_change) const;
  void apply_transposed(Span<const double> output_weights, Span<double> input_weights) const;

private:
  Layout layout;
  Transform transform;
  /// Per component: modes x sensors in canonical form, and modes x points.
  std::vector<Matrix<double>> coefficients;
  std::vector<Matrix<double>> fields;
};

} // namespace UQDeepONet
