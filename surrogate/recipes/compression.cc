#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/recipes/compression.h>
#include <uqdeeponet/surrogate/recipes/regression.h>
#include <uqdeeponet/surrogate/reduction/principal_components.h>

namespace UQDeepONet {

void compress_outputs(Model &model, const std::vector<Matrix<double>> &modes,
                      MatrixView<const float> features) {
  // More rows or members than these would not change the ranks.
  const std::size_t n_rows = std::min<std::size_t>(features.n_rows, 256);
  const std::size_t n_members = std::min<std::size_t>(model.n_members(), 8);
  std::vector<std::vector<Matrix<double>>> members(n_members);
  parallel_for("validation coefficients", n_members, [&](std::size_t m) {
    members[m] = model.coefficients(m, features.rows(0, n_rows));
  });

  for (std::size_t c = 0; c < model.components.size(); ++c) {
    Component &part = model.components[c];
    const std::size_t n_modes = modes[c].n_rows();
    Matrix<double> answers(n_rows, n_modes);
    Matrix<double> deviations(n_rows * n_members, n_modes);
    for (std::size_t i = 0; i < n_rows; ++i)
      for (std::size_t k = 0; k < n_modes; ++k) {
        for (std::size_t m = 0; m < n_members; ++m)
          answers(i, k) += members[m][c](i, k) / static_cast<double>(n_members);
        for (std::size_t m = 0; m < n_members; ++m)
          deviations(i * n_members + m, k) = members[m][c](i, k) - answers(i, k);
      }

    Matrix<double> fields = product(answers, modes[c]);
    for (std::size_t i = 0; i < n_rows; ++i) {
      for (std::size_t j = 0; j < fields.n_columns(); ++j)
        fields(i, j) = part.offset[j] + part.scale * fields(i, j);
      const double weight =
          part.scale / model.reference_norm(c, fields.row(i), model.errors_about_mean);
      scale(answers.row(i), weight);
      scale(Span<double>(deviations.row(i * n_members).data(), n_members * n_modes), weight);
    }

    // Losses add to the error in quadrature, so this share of the spread hardly shows in it, and it
    // keeps the pointwise deviation within 5%.
    const double allowed_loss = std::max(0.05 * mean_row_norm(deviations),
                                         0.1 * least_error * std::min(mean_row_norm(answers), 1.));
    part.basis =
        compress_basis(modes[c], model.layout.output_points, answers, deviations, allowed_loss);
    Matrix<float> &map = model.has_learned_trunk() ? part.readout : part.linear;
    map = Matrix<float>(map.view().columns(0, part.basis.n_modes()));
  }
}

} // namespace UQDeepONet
