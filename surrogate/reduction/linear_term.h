#pragma once

#include <uqdeeponet/surrogate/base/matrix.h>

namespace UQDeepONet {

/// The features with a column of ones appended.
Matrix<double> with_constant(MatrixView<const float> features);

struct LinearTerm {
  /// targets ~ (features, 1) * matrix
  Matrix<double> matrix;
  /// What it leaves of the targets.
  Matrix<double> residuals;
  /// The mean weighted norm of the validation rows' residuals.
  double validation_error = 0;
};

/// Weighted ridge regression on the first `n_training` rows; the others choose the ridge.
LinearTerm fit_linear_term(MatrixView<const float> features, MatrixView<const double> targets,
                           Span<const double> row_weights, std::size_t n_training);

} // namespace UQDeepONet
