#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/recipes/input_reduction.h>
#include <uqdeeponet/surrogate/recipes/regression.h>
#include <uqdeeponet/surrogate/reduction/linear_term.h>
#include <uqdeeponet/surrogate/reduction/principal_components.h>

namespace UQDeepONet {
namespace {

/// One component's outputs in their own principal components.
struct ReducedOutputs {
  ReducedOutputs(const TrainingSet &set, std::size_t c, const SurrogateSettings &settings)
      : component(set.centred_component(c, false)) {
    double mean_norm = 0;
    for (std::size_t row = 0; row < set.n_training(); ++row)
      mean_norm += set.reference_norm(row, c) / static_cast<double>(set.n_training());
    for (std::size_t row = 0; row < set.size(); ++row)
      weights.push_back(component.scale /
                        (settings.scaled_loss ? set.reference_norm(row, c) : mean_norm));

    const auto relative_output = [&](std::size_t row, Span<double> values) {
      set.output(row, c, values);
      const double factor = weights[row] / component.scale;
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = (values[i] - component.offset[i]) * factor;
    };
    const std::vector<std::size_t> picks =
        set.spread_rows(std::size_t{16} * std::max(settings.max_rank, 512));
    modes = principal_components(
        make_rows(picks.size(), set.n_points(),
                  [&](std::size_t i, Span<double> values) { relative_output(picks[i], values); }),
        settings.max_rank);
    coefficients = make_rows(set.size(), set.n_points(), relative_output).project(modes);
    validation_shares =
        Matrix<double>(coefficients.view().rows(set.n_training(), set.n_validation()));
    for (std::size_t row = 0; row < set.size(); ++row)
      scale(coefficients.row(row), 1 / weights[row]);
  }

  Component component;
  /// Times these, a row's errors in coefficients are relative errors.
  std::vector<double> weights;
  Matrix<double> modes;
  Matrix<double> coefficients;
  Matrix<double> validation_shares;
};

class PodRegression : public Regression {
public:
  PodRegression(const TrainingSet &set, const InputReduction &inputs,
                const SurrogateSettings &settings)
      : n_training(set.n_training()) {
    for (std::size_t c = 0; c < set.n_components(); ++c)
      outputs.emplace_back(set, c, settings);

    // An operator may magnify faint parts of its input. The linear term shows whether it does.
    const Matrix<float> features = inputs.reduce(inputs.full_rank(), 0.5).features;
    for (int exponent = 8; exponent >= 1; --exponent) {
      const std::size_t rank = inputs.rank_for(std::pow(10., -exponent));
      if (rank == input_rank)
        continue;
      double error = 0;
      for (const ReducedOutputs &part : outputs)
        error += fit_linear_term(features.view().columns(0, rank), part.coefficients, part.weights,
                                 n_training)
                     .validation_error /
                 static_cast<double>(outputs.size());
      if (input_rank > 0 && error > 1.05 * linear_error + least_error)
        break;
      linear_error = input_rank == 0 ? error : std::min(linear_error, error);
      input_rank = rank;
    }
  }

  double baseline_error() const override { return linear_error; }
  std::size_t least_input_rank() const override { return input_rank; }

  void pose(Draft &draft, TrainingData &data, double allowed_loss) const override {
    data.output_offsets = {0};
    for (const ReducedOutputs &part : outputs) {
      // Whole vector registers cost no more than partly filled ones.
      const std::size_t rank = std::min(
          round_up(columns_to_keep(part.validation_shares, allowed_loss), 16), part.modes.n_rows());
      data.output_offsets.push_back(data.output_offsets.back() + static_cast<int>(rank));
    }
    const std::size_t n_rows = data.branch_inputs.n_rows();
    data.targets = Matrix<float>(n_rows, data.output_offsets.back());
    data.error_weights = Matrix<float>(n_rows, outputs.size());
    draft.error_per_loss = std::max(linear_error, least_error);

    for (std::size_t c = 0; c < outputs.size(); ++c) {
      const ReducedOutputs &part = outputs[c];
      Component component = part.component;
      component.first_output = data.output_offsets[c];
      component.n_outputs = data.output_offsets[c + 1] - data.output_offsets[c];
      LinearTerm linear = fit_linear_term(data.branch_inputs,
                                          part.coefficients.view().columns(0, component.n_outputs),
                                          part.weights, n_training);
      component.linear = Matrix<float>(linear.matrix.view());

      // The networks and their priors work on the scale of what the linear term leaves.
      const double residual =
          std::max(mean_row_norm(linear.residuals.view().rows(0, n_training)), 1e-3 * least_error);
      component.output_scale = static_cast<float>(residual * output_share);
      scale(Span<double>(linear.residuals), 1. / component.output_scale);
      assign(data.targets.view().columns(component.first_output, component.n_outputs),
             linear.residuals.view());
      for (std::size_t row = 0; row < n_rows; ++row)
        data.error_weights(row, c) =
            static_cast<float>(part.weights[row] * component.output_scale / draft.error_per_loss);
      draft.model.components.push_back(std::move(component));
    }
  }

  Matrix<double> span_outputs(Model &model, std::size_t component,
                              const TrainingData & /*data*/) const override {
    return Matrix<double>(
        outputs[component].modes.view().rows(0, model.components[component].n_outputs));
  }

private:
  std::size_t n_training;
  std::vector<ReducedOutputs> outputs;
  double linear_error = 0;
  std::size_t input_rank = 0;
};

} // namespace

std::unique_ptr<Regression> pod_regression(const TrainingSet &set, const InputReduction &inputs,
                                           const SurrogateSettings &settings) {
  return std::make_unique<PodRegression>(set, inputs, settings);
}

} // namespace UQDeepONet
