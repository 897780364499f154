#include <uqdeeponet/solvers/inputs/gaussian_field.h>
#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/require.h>

namespace UQDeepONet {
namespace {

/// Wave numbers are in units of one over the length. Up to this one lies all but 1e-12 of the
/// squared exponential's variance.
constexpr double smooth_wave_number = 7.5;

/// The spectral density, up to a factor.
double density(const GaussianField &field, double squared_wave_number, double dimension) {
  if (!field.smoothness)
    return std::exp(-squared_wave_number / 2);
  const double nu = *field.smoothness;
  return std::pow(1 + squared_wave_number / (2 * nu), -nu - dimension / 2);
}

/// Where about a thousandth of a Matern field's variance is left.
double wanted_wave_number(const GaussianField &field) {
  const double nu = field.smoothness.value_or(0);
  return std::max(smooth_wave_number,
                  nu > 0 ? 1.5 * std::sqrt(2 * nu) * std::pow(10, 1.5 / nu) : 0);
}

} // namespace

FieldSampler::FieldSampler(const GaussianField &field, MatrixView<const double> points)
    : field(field) {
  const std::size_t dimension = points.n_columns;
  UQDEEPONET_REQUIRE(dimension >= 1 && dimension <= 3,
                     "A Gaussian field needs one to three axes, not {}.", dimension);
  UQDEEPONET_REQUIRE(field.length > 0 && field.deviation >= 0 && field.training_stretch >= 0 &&
                         field.smoothness.value_or(1) > 0 &&
                         std::isfinite(field.length + field.deviation + field.mean),
                     "A Gaussian field needs a positive length and smoothness, and a deviation and "
                     "stretch from 0.");

  // Per axis: the waves that a rough field may take, and those past which a draw is too slow.
  constexpr std::array affordable_waves = {2048., 384., 64.};
  constexpr std::array most_waves = {4096., 2048., 160.};
  std::vector<double> squares = {0};
  for (std::size_t d = 0; d < dimension; ++d) {
    double low = points(0, d);
    double high = low;
    for (std::size_t i = 0; i < points.n_rows; ++i) {
      low = std::min(low, points(i, d));
      high = std::max(high, points(i, d));
    }
    const double side = (high - low) / field.length;
    const double period = side + 8;
    UQDEEPONET_REQUIRE(
        smooth_wave_number * period / pi <= most_waves[dimension - 1],
        "The correlation length {:g} is too short for a domain of width {:g} in {} dimensions.",
        field.length, high - low, dimension);
    const double cutoff =
        std::max(smooth_wave_number, std::min(wanted_wave_number(field),
                                              affordable_waves[dimension - 1] * pi / period));
    const double cell = std::min(pi / (2 * cutoff), dimension < 3 ? 1. / 16 : 1. / 6);
    const double margin = 0.05 * side + 2 * cell;
    grid.axes.push_back(uniform_axis("", static_cast<std::size_t>((side + 2 * margin) / cell) + 2,
                                     low - margin * field.length, high + margin * field.length));

    // Wave 0 is the constant, and then cosines and sines take turns.
    const std::size_t n_waves = 1 + 2 * static_cast<std::size_t>(cutoff * period / (2 * pi));
    const std::vector<double> &x = grid.axes[d].coordinates;
    Matrix<double> &table = waves.emplace_back(x.size(), n_waves);
    std::vector<double> longer(squares.size() * n_waves);
    for (std::size_t w = 0; w < n_waves; ++w) {
      const std::size_t turns = (w + 1) / 2;
      const double k = 2 * pi * static_cast<double>(turns) / period;
      for (std::size_t i = 0; i < x.size(); ++i) {
        const double angle = k * (x[i] - low) / field.length;
        table(i, w) = w == 0 ? 1 : std::sqrt(2.) * (w % 2 == 1 ? std::cos(angle) : std::sin(angle));
      }
      for (std::size_t j = 0; j < squares.size(); ++j)
        longer[j * n_waves + w] = squares[j] + k * k;
    }
    squares = std::move(longer);
  }

  for (const double square : squares)
    amplitudes.push_back(std::sqrt(density(field, square, static_cast<double>(dimension))));
  scale(Span<double>(amplitudes), field.deviation / norm(amplitudes));
}

FieldSampler::Field FieldSampler::draw(RandomKey key, bool for_training) const {
  Matrix<double> values(1, amplitudes.size());
  const double stretch = for_training && field.deviation > 0
                             ? field.training_stretch / (amplitudes[0] * amplitudes[0])
                             : 0;
  for (std::size_t i = 0; i < amplitudes.size(); ++i)
    values(0, i) = amplitudes[i] * (1 + stretch * amplitudes[i] * amplitudes[i]) * key[i].normal();
  // Each product sums the first axis and moves it to the end.
  for (const Matrix<double> &table : waves) {
    const std::size_t rest = values.size() / table.n_columns();
    const Matrix<double> summed =
        product(table, MatrixView<const double>{values.data(), table.n_columns(), rest, rest});
    values = transposed(summed);
  }
  return [gaussian = GridFunction(grid, values), mean = field.mean,
          log_normal = field.log_normal](const double *x) {
    return log_normal ? std::exp(mean + gaussian(x)) : mean + gaussian(x);
  };
}

} // namespace UQDeepONet
