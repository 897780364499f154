#include <uqdeeponet/surrogate/base/vectorized.h>
#include <uqdeeponet/surrogate/model/model.h>
#include <uqdeeponet/surrogate/reduction/symmetry.h>

namespace UQDeepONet {
namespace {

float least_squared_distance(MatrixView<const float> rows, Span<const float> features) {
  float least = std::numeric_limits<float>::max();
  host_sum_rows<float>(
      rows.n_rows, rows.n_columns,
      [=](std::size_t i, std::size_t k) {
        return (rows(i, k) - features[k]) * (rows(i, k) - features[k]);
      },
      [&](std::size_t, float sum) { least = std::min(least, sum); });
  return least;
}

Matrix<float> last_features(const Model &model, MatrixView<const double> inputs) {
  const CanonicalForm form(model.layout);
  Matrix<float> features(std::min<std::size_t>(inputs.n_rows, 2048), model.input.n_features());
  std::vector<double> canonical(inputs.n_columns);
  for (std::size_t i = 0; i < features.n_rows(); ++i) {
    const Span<const double> input = inputs.row(inputs.n_rows - 1 - i);
    transform_input(model.layout, form.find(input), input, canonical);
    model.input.apply(canonical, features.row(i));
  }
  return features;
}

} // namespace

bool Failures::is_nearest(Span<const float> features) const {
  return !failed.empty() &&
         least_squared_distance(failed, features) <= least_squared_distance(solved, features);
}

Failures locate_failures(const Model &model, MatrixView<const double> failed_inputs,
                         MatrixView<const double> solved_inputs) {
  if (failed_inputs.empty())
    return {};
  return {last_features(model, failed_inputs), last_features(model, solved_inputs)};
}

} // namespace UQDeepONet
