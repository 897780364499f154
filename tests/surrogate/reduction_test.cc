#include <uqdeeponet/surrogate/reduction/linear_term.h>
#include <uqdeeponet/surrogate/reduction/principal_components.h>
#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/small_burgers.h>

namespace UQDeepONet {
namespace {

RowSource rows_of(const Matrix<double> &matrix) {
  return make_rows(matrix.n_rows(), matrix.n_columns(), [&](std::size_t i, Span<double> to) {
    std::copy(matrix.row(i).begin(), matrix.row(i).end(), to.begin());
  });
}

TEST(PrincipalComponents, FindDirectionsOverSixDecadesAndNoMore) {
  Matrix<double> left = random_matrix<double>(7, 700, 1);
  Matrix<double> right = random_matrix<double>(7, 90, 2);
  orthonormalize_rows(left.view());
  orthonormalize_rows(right.view());
  for (std::size_t k = 0; k < 7; ++k)
    scale(left.row(k), std::pow(10., -static_cast<double>(k)));
  const Matrix<double> matrix = product(left, right, Transpose::left);

  const Matrix<double> basis = principal_components(rows_of(matrix), 40);
  ASSERT_EQ(basis.n_rows(), 7);
  for (std::size_t k = 0; k < 7; ++k) {
    EXPECT_NEAR(std::abs(dot(basis.row(k), right.row(k))), 1, 1e-6);
    for (std::size_t j = 0; j <= k; ++j)
      EXPECT_NEAR(dot(basis.row(k), basis.row(j)), j == k ? 1 : 0, 1e-12);
  }
}

TEST(PrincipalComponents, KeepColumnsUntilTheLossIsAllowed) {
  const std::vector<double> row = {1, 0.1, 0.04, 0.03};
  EXPECT_EQ(columns_to_keep(as_row(Span<const double>(row)), 0.02), 4);
  EXPECT_EQ(columns_to_keep(as_row(Span<const double>(row)), 0.045), 3);
  EXPECT_EQ(columns_to_keep(as_row(Span<const double>(row)), 0.051), 2);
  EXPECT_EQ(columns_to_keep(as_row(Span<const double>(row)), 9), 1);
}

TEST(LinearTerm, RecoversAnAffineMapAndShrinksOnNoise) {
  const Matrix<float> features = random_matrix<float>(60, 30, 1);
  const Matrix<double> map = random_matrix<double>(31, 4, 2);
  const std::vector<double> weights(60, 1.);
  const LinearTerm exact =
      fit_linear_term(features, product(with_constant(features), map), weights, 40);
  EXPECT_LT(relative_error(exact.matrix, map), 1e-9);
  EXPECT_LT(norm(exact.residuals), 1e-8);
  EXPECT_LT(norm(fit_linear_term(features, random_matrix<double>(60, 4, 3), weights, 40).matrix),
            0.3);
}

TEST(Symmetry, EveryVariantOfASolveIsASolve) {
  const SmallBurgers problem;
  const Span<const double> input = problem.test.inputs.row(0);
  const std::vector<Transform> variants = CanonicalForm(problem.layout).variants(input, true);
  EXPECT_EQ(variants.size(), 6);
  std::vector<double> moved_input(input.size());
  std::vector<double> moved_output(problem.layout.n_outputs());
  std::vector<double> solved(moved_output.size());
  for (const Transform &transform : variants) {
    transform_input(problem.layout, transform, input, moved_input);
    GridMove::of_output(problem.layout, 0, transform)
        .apply(problem.test.outputs.row(0), moved_output);
    problem.equation.solve(moved_input, solved);
    EXPECT_LT(relative_error(moved_output, solved), 1e-6);
  }
}

TEST(Symmetry, RolledInputsShareOneCanonicalFormInTwoDimensions) {
  const Points grid{{uniform_axis("y", 8), uniform_axis("x", 12)}};
  const Layout layout{{{"u", grid}}, grid, {"s"}, {{0, 0, 8, 8, {}, {}}, {1, 1, 12, 12, {}, {}}}};
  const CanonicalForm form(layout);
  const auto moved = [&](const Transform &transform, const Matrix<double> &input) {
    Matrix<double> result = input;
    transform_input(layout, transform, input, result);
    return result;
  };
  const Matrix<double> input = random_matrix<double>(8, 12, 1);
  const Matrix<double> rolled = moved({{3, -5}}, input);
  EXPECT_EQ(rolled(0, 0), input(3, 7));
  EXPECT_EQ(moved(form.find(rolled), rolled), moved(form.find(input), input));
}

} // namespace
} // namespace UQDeepONet
