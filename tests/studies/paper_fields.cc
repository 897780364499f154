// The paper's measures for a benchmark on a two-dimensional grid, and paper.png in its folder.

#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/evaluation/comparison.h>
#include <uqdeeponet/tests/studies/paper.h>

#include <algorithm>
#include <format>

namespace UQDeepONet {
namespace {

/// The largest singular value, which is what numpy.linalg.norm(field, 2) gives.
double matrix_norm(Span<const double> field, std::size_t n_rows) {
  const std::size_t width = field.size() / n_rows;
  const MatrixView<const double> matrix{field.data(), n_rows, width, width};
  return std::sqrt(symmetric_eigensystem(product(matrix, matrix, Transpose::right)).values[0]);
}

void measure_fields(const Problem &problem) {
  const std::vector<Axis> &axes = problem.layout.output_points.axes;
  UQDEEPONET_REQUIRE(axes.size() == 2, "The matrix norm needs outputs on two axes.");
  const CompiledModel model(model_of(problem).model);
  const Samples test = samples_of(problem, SampleSet::test, problem.settings.n_test);
  Marks flat(test.size());
  Marks matrix(test.size());
  Numbers sizes(test.size());
  Numbers scores(test.size());
  parallel_for("marks", test.size(), [&](std::size_t i) {
    Comparison found(model, test, i, true);
    for (std::size_t j = 0; j < found.mean.size(); ++j)
      found.mean[j] -= found.truth[j];
    sizes[i] = norm(found.truth);
    scores[i] = 100 * found.assessment.score;
    flat.errors[i] = 100 * norm(found.mean) / sizes[i];
    flat.spreads[i] = 100 * norm(found.deviation) / sizes[i];
    const double size = matrix_norm(found.truth, axes[0].size());
    matrix.errors[i] = 100 * matrix_norm(found.mean, axes[0].size()) / size;
    matrix.spreads[i] = 100 * matrix_norm(found.deviation, axes[0].size()) / size;
  });
  flat.print("L2 norm");
  matrix.print("Matrix 2-norm");
  Marks scored = flat;
  scored.spreads = scores;
  scored.print("With the gate's score for the spread");
  const std::size_t widest = std::ranges::max_element(flat.spreads) - flat.spreads.begin();
  for (const auto &[name, i] : {std::pair("error", flat.worst()), {"spread", widest}})
    std::cout << "The output with the largest " << name << " has "
              << sizes[i] / quantile_of(sizes, 0.5) << " of the median norm, and an error of "
              << flat.errors[i] << std::endl;

  Gnuplot plots;
  const Matrix<double> all = flat.table();
  plots.figure(
      360, 300,
      std::format("set title {}\n{}{} lt 1 pt 7 ps 0.3 notitle, {} lt 2 pt 6 ps 1.5 notitle",
                  Gnuplot::label(problem.output_directory().filename()), error_against_spread,
                  plots.table(all), plots.table(Matrix<double>(all.view().rows(flat.worst(), 1)))));
  write_text(problem.output_directory() / "paper.png", plots.draw()[0]);
}

} // namespace
} // namespace UQDeepONet

int main(int argc, char **argv) {
  return UQDeepONet::run_study(argc, argv, UQDeepONet::measure_fields);
}
