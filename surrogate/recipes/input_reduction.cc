#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/recipes/input_reduction.h>
#include <uqdeeponet/surrogate/reduction/principal_components.h>

#include <numeric>

namespace UQDeepONet {
namespace {

/// Sets the mean input as centre, and scales each function to a mean square of one about it.
void fit_standardization(const TrainingSet &set, InputMap &map) {
  const std::size_t n = map.centre.size();
  const auto n_rows = static_cast<double>(set.n_training());
  std::vector<double> values(n);
  std::vector<double> squares(n);
  for (std::size_t row = 0; row < set.n_training(); ++row) {
    set.input(row, values);
    // Welford's update leaves a constant sensor exactly constant.
    for (std::size_t i = 0; i < n; ++i) {
      const double step = values[i] - map.centre[i];
      map.centre[i] += step / static_cast<double>(row + 1);
      squares[i] += step * (values[i] - map.centre[i]);
    }
  }

  std::size_t first = 0;
  for (const InputFunction &function : set.layout.inputs) {
    const std::size_t count = function.unrelated ? 1 : function.sensors.size();
    for (const std::size_t end = first + function.sensors.size(); first < end; first += count) {
      const double sum = std::accumulate(&squares[first], &squares[first] + count, 0.);
      std::fill_n(&map.scales[first], count,
                  sum > 0 ? std::sqrt(n_rows * static_cast<double>(count) / sum) : 1);
    }
  }
}

} // namespace

InputReduction::InputReduction(const TrainingSet &set, bool standardize, std::size_t max_rank)
    : set(set) {
  const std::size_t n = set.layout.n_inputs();
  full.centre.assign(n, 0);
  full.scales.assign(n, 1);
  if (standardize)
    fit_standardization(set, full);

  const auto standardized = [&](std::size_t row, Span<double> values) {
    set.input(row, values);
    for (std::size_t i = 0; i < n; ++i)
      values[i] = (values[i] - full.centre[i]) * full.scales[i];
  };
  const RowSource training = make_rows(set.n_training(), n, standardized);
  full.basis = principal_components(training, max_rank);

  const Matrix<double> coefficients = training.project(full.basis);
  const Matrix<double> moments = product(coefficients, coefficients, Transpose::left);
  for (std::size_t k = 0; k < full_rank(); ++k)
    full.deviations.push_back(std::sqrt(moments(k, k) / static_cast<double>(set.n_training())));

  validation_shares = make_rows(set.n_validation(), n, [&](std::size_t i, Span<double> values) {
                        standardized(set.n_training() + i, values);
                        if (const double length = norm(values); length > 0)
                          scale(values, 1 / length);
                      }).project(full.basis);
}

std::size_t InputReduction::rank_for(double loss) const {
  return columns_to_keep(validation_shares, loss);
}

ReducedInputs InputReduction::reduce(std::size_t rank, std::optional<double> whitening) const {
  InputMap map{full.centre,
               full.scales,
               Matrix<double>(full.basis.view().rows(0, rank)),
               full.deviations,
               {}};
  map.deviations.resize(rank);
  const std::vector<double> &deviations = map.deviations;
  if (whitening)
    for (std::size_t k = 0; k < rank; ++k)
      map.feature_scales.push_back(
          deviations[0] > 0 ? std::pow(deviations[0] / deviations[k], *whitening) / deviations[0]
                            : 1);

  Matrix<float> features(set.size(), map.n_features());

  parallel_for_blocks("input features", set.size(), 64, [&](std::size_t first, std::size_t count) {
    std::vector<double> values(map.centre.size());
    for (std::size_t row = first; row < first + count; ++row) {
      set.input(row, values);
      map.apply(values, features.row(row));
    }
  });
  return {std::move(map), std::move(features)};
}

} // namespace UQDeepONet
