#include <uqdeeponet/solvers/inputs/periodic_field.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <algorithm>

namespace UQDeepONet {

PeriodicField::PeriodicField(const Parameters &parameters, const Points &sensors) {
  UQDEEPONET_REQUIRE(sensors.dimension() == 1 && !sensors.scattered && sensors.size() >= 4,
                     "The periodic random field needs at least 4 sensors along one axis.");
  UQDEEPONET_REQUIRE(parameters.shift >= 0,
                     "The periodic random field's shift cannot be negative.");
  const std::vector<double> &x = sensors.axes[0].coordinates;
  const double period = x.back() - x.front();
  const std::size_t resolved = (x.size() - 2) / 2;
  UQDEEPONET_REQUIRE(parameters.n_modes <= resolved, "{} sensors resolve {} Fourier modes, not {}.",
                     x.size(), resolved, parameters.n_modes);

  for (std::size_t k = 1; k <= (parameters.n_modes > 0 ? parameters.n_modes : resolved); ++k) {
    const double wavenumber = 2 * pi * static_cast<double>(k) / period;
    deviations.push_back(
        parameters.amplitude * std::sqrt(2 / period) *
        std::pow(wavenumber * wavenumber + parameters.shift, -parameters.exponent / 2));
  }
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double angle = i + 1 == x.size() ? 0 : 2 * pi * (x[i] - x.front()) / period;
    cosines.push_back(std::cos(angle));
    sines.push_back(std::sin(angle));
  }
}

void PeriodicField::draw(RandomKey key, Span<double> values) const {
  UQDEEPONET_REQUIRE(values.size() == cosines.size(), "A draw needs one value per sensor.");
  // Horner's rule in exp(i angle), from the highest mode down.
  std::ranges::fill(values, 0.);
  std::vector<double> imaginary(values.size());
  for (std::size_t k = deviations.size(); k-- > 0;) {
    const double a = deviations[k] * key[k][0].normal();
    const double b = deviations[k] * key[k][1].normal();
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double re = values[i] + a;
      const double im = imaginary[i] + b;
      values[i] = re * cosines[i] - im * sines[i];
      imaginary[i] = re * sines[i] + im * cosines[i];
    }
  }
}

} // namespace UQDeepONet
