#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/evaluation/jacobian.h>

#include <algorithm>

namespace UQDeepONet {
namespace {

/// Features x outputs.
Matrix<double> network_derivative(const NetworkShape &shape, Span<const float> parameters,
                                  const Matrix<float> &features) {
  Matrix<double> values(features.view());
  Matrix<double> tangents;
  for (int l = 0; l < shape.n_layers(); ++l) {
    const Matrix<double> layer(shape.layer(parameters, l));
    const MatrixView<const double> weights = layer.view().rows(0, layer.n_rows() - 1);
    tangents = l == 0 ? Matrix<double>(weights) : product(tangents, weights);
    values = product(values, weights);
    for (std::size_t j = 0; j < values.size() && l + 1 < shape.n_layers(); ++j) {
      const double z = values(0, j) + layer(weights.n_rows, j);
      const bool is_relu = shape.activation == Activation::relu;
      const double slope = !is_relu ? silu_slope(z) : z > 0 ? 1 : 0;
      values(0, j) = is_relu ? relu(z) : silu(z);
      for (std::size_t k = 0; k < tangents.n_rows(); ++k)
        tangents(k, j) *= slope;
    }
  }
  return tangents;
}

void add_transposed(const GridMove &move, Span<const double> moved, Span<double> original) {
  move.for_each_run([&](std::size_t to, std::size_t from, std::size_t count, long /*step*/) {
    for (std::size_t i = 0; i < count; ++i)
      original[from + i] += moved[to + i];
  });
}

} // namespace

Jacobian::Jacobian(const Model &model, Span<const double> input) : layout(model.layout) {
  UQDEEPONET_REQUIRE(input.size() == layout.n_inputs() && all_finite(input),
                     "A Jacobian needs an input of {} finite values.", layout.n_inputs());
  transform = CanonicalForm(layout).find(input);
  std::vector<double> canonical(input.size());
  transform_input(layout, transform, input, canonical);
  const std::size_t n_features = model.input.n_features();
  Matrix<float> features(1, n_features);
  model.input.apply(canonical, features);

  std::vector<Matrix<double>> sums;
  sums.reserve(model.components.size());
  for (const Component &part : model.components)
    sums.push_back(model.has_learned_trunk()
                       ? Matrix<double>(n_features, part.basis.n_modes())
                       : Matrix<double>(part.linear.view().rows(0, n_features)));
  const TowerShape &shape = model.branch.shape;
  const auto add = [&](std::size_t member, Matrix<double> outputs, double factor) {
    scale(Span<double>(outputs), factor / static_cast<double>(model.n_members()));
    for (std::size_t c = 0; c < sums.size(); ++c) {
      const Component &part = model.components[c];
      multiply(outputs.view().columns(part.first_output, part.n_outputs), model.readout(c, member),
               sums[c], Transpose::none, 1);
    }
  };
  for (std::size_t m = 0; m < model.n_members(); ++m) {
    add(m, network_derivative(shape.network, model.branch.weights.row(m), features), 1);
    add(m, network_derivative(shape.prior, model.branch.priors.row(m), features),
        shape.prior_scale);
  }

  const Matrix<double> by_sensors = model.input.derivative();
  for (std::size_t c = 0; c < sums.size(); ++c) {
    const Component &part = model.components[c];
    scale(Span<double>(sums[c]), part.scale);
    coefficients.push_back(product(sums[c], by_sensors, Transpose::left));
    fields.push_back(part.basis.fields(identity_matrix(part.basis.n_modes())));
  }
}

void Jacobian::apply(Span<const double> input_change, Span<double> output_change) const {
  UQDEEPONET_REQUIRE(input_change.size() == layout.n_inputs() &&
                         output_change.size() == layout.n_outputs(),
                     "The Jacobian takes {} values to {}.", layout.n_inputs(), layout.n_outputs());
  Matrix<double> canonical(1, input_change.size());
  transform_input(layout, transform, input_change, canonical);
  const std::size_t n = layout.output_points.size();
  for (std::size_t c = 0; c < fields.size(); ++c)
    GridMove::of_output(layout, c, transform.inverse())
        .apply(product(product(canonical, coefficients[c], Transpose::right), fields[c]),
               output_change.subspan(c * n, n));
}

void Jacobian::apply_transposed(Span<const double> output_weights,
                                Span<double> input_weights) const {
  UQDEEPONET_REQUIRE(
      input_weights.size() == layout.n_inputs() && output_weights.size() == layout.n_outputs(),
      "The transposed Jacobian takes {} values to {}.", layout.n_outputs(), layout.n_inputs());
  Matrix<double> canonical(1, input_weights.size());
  const std::size_t n = layout.output_points.size();
  for (std::size_t c = 0; c < fields.size(); ++c) {
    Matrix<double> rolled(1, n);
    add_transposed(GridMove::of_output(layout, c, transform.inverse()),
                   output_weights.subspan(c * n, n), rolled);
    multiply(product(rolled, fields[c], Transpose::right), coefficients[c], canonical,
             Transpose::none, 1);
  }
  std::ranges::fill(input_weights, 0.);
  for (std::size_t f = 0, first = 0; f < layout.inputs.size(); ++f) {
    const std::size_t count = layout.inputs[f].sensors.size();
    add_transposed(GridMove::of_input(layout, f, transform), canonical.row(0).subspan(first, count),
                   input_weights.subspan(first, count));
    first += count;
  }
}

} // namespace UQDeepONet
