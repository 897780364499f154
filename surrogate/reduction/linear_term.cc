#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/reduction/linear_term.h>
#include <uqdeeponet/surrogate/reduction/principal_components.h>

#include <algorithm>

namespace UQDeepONet {

Matrix<double> with_constant(MatrixView<const float> features) {
  Matrix<double> result(features.n_rows, features.n_columns + 1);
  assign(result.view(), features);
  for (std::size_t i = 0; i < result.n_rows(); ++i)
    result(i, features.n_columns) = 1;
  return result;
}

LinearTerm fit_linear_term(MatrixView<const float> features, MatrixView<const double> targets,
                           Span<const double> row_weights, std::size_t n_training) {
  const Matrix<double> design = with_constant(features);
  Matrix<double> x = design;
  Matrix<double> y(targets);
  for (std::size_t i = 0; i < x.n_rows(); ++i) {
    scale(x.row(i), row_weights[i]);
    scale(y.row(i), row_weights[i]);
  }
  const std::size_t n_validation = x.n_rows() - n_training;
  const MatrixView<const double> x_training = x.view().rows(0, n_training);

  // In the eigenbasis of the normal equations, each ridge is a scaling of rows.
  const Eigensystem normal =
      symmetric_eigensystem(product(x_training, x_training, Transpose::left));
  const Matrix<double> moments =
      product(normal.vectors, product(x_training, y.view().rows(0, n_training), Transpose::left));
  const Matrix<double> x_validation =
      product(x.view().rows(n_training, n_validation), normal.vectors, Transpose::right);

  const auto solve = [&](int exponent) {
    const double ridge = std::pow(10., exponent) * normal.values[0];
    Matrix<double> solution = moments;
    for (std::size_t k = 0; k < solution.n_rows(); ++k)
      scale(solution.row(k), 1 / (std::max(normal.values[k], 0.) + ridge));
    return solution;
  };
  constexpr int largest_exponent = 1;
  std::vector<double> errors;
  for (int exponent = largest_exponent; exponent >= -14; --exponent) {
    Matrix<double> misfit(y.view().rows(n_training, n_validation));
    multiply(x_validation, solve(exponent), misfit, Transpose::none, -1);
    errors.push_back(mean_row_norm(misfit));
  }

  // Of the ridges that do about as well, the largest: a smaller one fits nonlinear effects with
  // faint features, which the networks would then have to undo.
  const double good_enough = 1.05 * *std::ranges::min_element(errors);
  int chosen = 0;
  while (errors[chosen] > good_enough)
    ++chosen;
  LinearTerm best{product(normal.vectors, solve(largest_exponent - chosen), Transpose::left),
                  {},
                  errors[chosen]};
  best.residuals = Matrix<double>(targets);
  multiply(design, best.matrix, best.residuals, Transpose::none, -1);
  scale(Span<double>(best.residuals), -1);
  return best;
}

} // namespace UQDeepONet
