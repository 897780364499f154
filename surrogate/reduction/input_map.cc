#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/vectorized.h>
#include <uqdeeponet/surrogate/reduction/input_map.h>

#include <algorithm>

namespace UQDeepONet {
namespace {

/// The basis, or the identity, with the scales of features and sensors raised to a power.
Matrix<double> scaled_basis(const InputMap &map, double power) {
  Matrix<double> result = map.reduces() ? map.basis : identity_matrix(map.n_features());
  for (std::size_t k = 0; k < result.n_rows(); ++k)
    for (std::size_t i = 0; i < result.n_columns(); ++i)
      result(k, i) *= std::pow((map.reduces() ? map.feature_scales[k] : 1) * map.scales[i], power);
  return result;
}

} // namespace

GuardValues InputMap::apply(Span<double> input, Span<float> features) const {
  for (std::size_t i = 0; i < input.size(); ++i)
    input[i] = (input[i] - centre[i]) * scales[i];
  if (!reduces())
    std::ranges::copy(input, features.begin());

  const double length = norm(input);
  double whitened = 0;
  for (std::size_t k = 0; k < basis.n_rows(); ++k) {
    const Span<const double> direction = basis.row(k);
    const double coefficient = dot(input, direction);
    if (reduces())
      features[k] = static_cast<float>(coefficient * feature_scales[k]);
    whitened += deviations[k] > 0 ? std::pow(coefficient / deviations[k], 2) : 0;
    host_for_each(std::size_t{1}, input.size(),
                  [=](std::size_t, std::size_t i) { input[i] -= coefficient * direction[i]; });
  }

  GuardValues guards = {};
  if (length == 0)
    return guards;
  guards[Guard::outside_basis] = norm(input) / length;
  guards[Guard::remoteness] = std::sqrt(whitened / static_cast<double>(basis.n_rows()));
  guards[Guard::roughness] = guards[Guard::remoteness] * norm(deviations) / length;
  return guards;
}

Matrix<double> InputMap::derivative() const {
  return scaled_basis(*this, 1);
}

Matrix<double> InputMap::directions() const {
  return scaled_basis(*this, -1);
}

} // namespace UQDeepONet
