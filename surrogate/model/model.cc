#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/model/model.h>
#include <uqdeeponet/surrogate/reduction/linear_term.h>

#include <algorithm>
#include <limits>

namespace UQDeepONet {
namespace {

bool fits(const NetworkShape &shape, const Matrix<float> &parameters, std::size_t n_members,
          std::size_t n_inputs, std::size_t n_outputs) {
  return shape.n_layers() > 0 && *std::ranges::min_element(shape.sizes) > 0 &&
         shape.sizes.front() == static_cast<int>(n_inputs) &&
         shape.sizes.back() == static_cast<int>(n_outputs) && parameters.n_rows() == n_members &&
         static_cast<int>(parameters.n_columns()) == shape.n_parameters() && all_finite(parameters);
}

bool fits(const Towers &towers, std::size_t n_members, std::size_t n_inputs,
          std::size_t n_outputs) {
  return fits(towers.shape.network, towers.weights, n_members, n_inputs, n_outputs) &&
         fits(towers.shape.prior, towers.priors, n_members, n_inputs, n_outputs);
}

} // namespace

Matrix<double> Model::readout(std::size_t component, std::size_t member) const {
  const Component &part = components[component];
  if (has_learned_trunk())
    return Matrix<double>(part.readout.view().rows(member * part.n_outputs, part.n_outputs));
  Matrix<double> diagonal(part.n_outputs, part.linear.n_columns());
  for (std::size_t k = 0; k < diagonal.n_columns(); ++k)
    diagonal(k, k) = part.output_scale;
  return diagonal;
}

std::vector<Matrix<double>> Model::coefficients(std::size_t member,
                                                MatrixView<const float> features) const {
  const Matrix<double> outputs(branch.evaluate(member, features).view());
  std::vector<Matrix<double>> result;
  for (std::size_t c = 0; c < components.size(); ++c) {
    const Component &part = components[c];
    result.push_back(
        product(outputs.view().columns(part.first_output, part.n_outputs), readout(c, member)));
    if (!has_learned_trunk())
      multiply(with_constant(features), Matrix<double>(part.linear.view()), result.back(),
               Transpose::none, 1);
  }
  return result;
}

double Model::reference_norm(std::size_t component, Span<const double> values,
                             bool about_mean) const {
  const Component &part = components[component];
  const bool on_layout = values.size() == part.mean.size();
  const double size = !about_mean ? norm(values)
                      : on_layout ? distance(values, part.mean)
                                  : distance(values, std::vector(values.size(), part.mean[0]));
  return std::max(size, part.error_floor * std::sqrt(static_cast<double>(values.size()) /
                                                     static_cast<double>(part.mean.size())));
}

double Model::error(Span<const double> answer, Span<const double> truth, bool about_mean) const {
  const std::size_t n = truth.size() / components.size();
  double worst = 0;
  for (std::size_t c = 0; c < components.size(); ++c) {
    const Span<const double> exact = truth.subspan(c * n, n);
    const double relative =
        distance(answer.subspan(c * n, n), exact) / reference_norm(c, exact, about_mean);
    if (!std::isfinite(relative))
      return std::numeric_limits<double>::infinity();
    worst = std::max(worst, relative);
  }
  return worst;
}

void Model::validate() const {
  layout.validate();
  const std::size_t n_inputs = layout.n_inputs();
  UQDEEPONET_REQUIRE(
      input.centre.size() == n_inputs && input.scales.size() == n_inputs &&
          input.basis.n_columns() == n_inputs && !input.basis.empty() &&
          input.deviations.size() == input.basis.n_rows() &&
          (failures.failed.empty() || (failures.failed.n_columns() == input.n_features() &&
                                       failures.solved.n_columns() == input.n_features())) &&
          (!input.reduces() || input.feature_scales.size() == input.basis.n_rows()),
      "The model's input map does not fit its layout.");
  UQDEEPONET_REQUIRE(components.size() == layout.components.size() && n_members() > 0,
                     "The model lacks members or output components.");

  std::size_t n_outputs = 0;
  for (const Component &part : components) {
    const std::size_t n_modes = part.basis.n_modes();
    const Matrix<float> &map = has_learned_trunk() ? part.readout : part.linear;
    UQDEEPONET_REQUIRE(part.first_output == n_outputs && part.error_floor > 0 &&
                           part.offset.size() == layout.output_points.size() &&
                           part.mean.size() == part.offset.size() &&
                           part.basis.fits(layout.output_points) && map.n_columns() == n_modes &&
                           all_finite(map) &&
                           (has_learned_trunk() ? map.n_rows() == n_members() * part.n_outputs
                                                : map.n_rows() == input.n_features() + 1 &&
                                                      n_modes <= part.n_outputs),
                       "The model's output basis does not fit its layout.");
    n_outputs += part.n_outputs;
  }
  UQDEEPONET_REQUIRE(fits(branch, n_members(), input.n_features(), n_outputs) &&
                         (!has_learned_trunk() ||
                          (fits(trunk, n_members(), trunk_features.size(), n_outputs) &&
                           trunk_features.origins.size() == layout.output_points.dimension() &&
                           trunk_features.extents.size() == layout.output_points.dimension())),
                     "The model's networks do not fit its layout.");
}

} // namespace UQDeepONet
