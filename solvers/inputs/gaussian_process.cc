#include <uqdeeponet/solvers/inputs/gaussian_process.h>
#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <algorithm>

namespace UQDeepONet {
namespace {

void add_multiple(Span<double> to, double factor, Span<const double> values) {
  for (std::size_t i = 0; i < to.size(); ++i)
    to[i] += factor * values[i];
}

} // namespace

GaussianProcess::GaussianProcess(const Parameters &parameters, const Points &sensors)
    : log_variances(uniform_axis("", parameters.n_scales, parameters.min_log_variance,
                                 parameters.max_log_variance)
                        .coordinates),
      factor(0, sensors.size()) {
  UQDEEPONET_REQUIRE(parameters.length > 0 && parameters.n_scales > 0 &&
                         parameters.min_log_variance <= parameters.max_log_variance,
                     "A Gaussian process needs a positive length, at least one scale, and a "
                     "smallest log variance no larger than the largest.");

  // Pivoted Cholesky stops at the numerical rank: no jitter, and time linear in the sensors.
  constexpr double negligible_variance = 1e-13;
  const Matrix<double> x = sensors.coordinates();
  std::vector<double> unexplained(x.n_rows(), 1);
  for (std::size_t k = 0; k < x.n_rows(); ++k) {
    const std::size_t pivot = std::ranges::max_element(unexplained) - unexplained.begin();
    if (unexplained[pivot] < negligible_variance)
      break;
    factor.resize_rows(k + 1);
    const Span<double> row = factor.row(k);
    for (std::size_t i = 0; i < row.size(); ++i)
      row[i] = std::exp(-0.5 * std::pow(distance(x.row(i), x.row(pivot)) / parameters.length, 2));
    for (std::size_t j = 0; j < k; ++j)
      add_multiple(row, -factor(j, pivot), factor.row(j));
    scale(row, 1 / std::sqrt(unexplained[pivot]));
    for (std::size_t i = 0; i < row.size(); ++i)
      unexplained[i] -= row[i] * row[i];
  }
}

void GaussianProcess::draw(RandomKey key, Span<double> values) const {
  UQDEEPONET_REQUIRE(values.size() == factor.n_columns(), "A draw needs one value per sensor.");
  const double deviation =
      std::pow(10., log_variances[key[0].below(static_cast<int>(log_variances.size()))] / 2);
  std::ranges::fill(values, 0.);
  for (std::size_t k = 0; k < factor.n_rows(); ++k)
    add_multiple(values, deviation * key[1][k].normal(), factor.row(k));
}

} // namespace UQDeepONet
