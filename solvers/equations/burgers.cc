#include <uqdeeponet/solvers/equations/arguments.h>
#include <uqdeeponet/solvers/equations/burgers.h>
#include <uqdeeponet/solvers/equations/burgers_stepper.h>
#include <uqdeeponet/surrogate/base/random.h>
#include <uqdeeponet/surrogate/base/require.h>

namespace UQDeepONet {
namespace {

/// Without the operator's slow care for infinities.
Complex times(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

} // namespace

struct Burgers::Transforms {
  explicit Transforms(const Parameters &p)
      : input(p.n_sensors - 1), output(p.n_points - 1),
        tables(p.viscosity, p.length, p.end_time / (p.n_times - 1)) {}

  RealFft input;
  RealFft output;
  BurgersTables tables;
};

Burgers::Burgers(const Parameters &parameters) : parameters(parameters) {
  UQDEEPONET_REQUIRE(parameters.n_sensors >= 3 && parameters.n_points >= 3 &&
                         parameters.n_times >= 2,
                     "Burgers' equation needs at least 3 sensors, 3 points and 2 times.");
  UQDEEPONET_REQUIRE(
      parameters.viscosity > 0 && parameters.length > 0 && parameters.end_time > 0 &&
          parameters.accuracy > 0,
      "Burgers' equation needs a positive viscosity, length, end time and accuracy.");
  transforms = std::make_shared<const Transforms>(parameters);
}

Layout Burgers::layout() const {
  const Parameters &p = parameters;
  Symmetry symmetry{0, 1, p.n_sensors - 1, p.n_points - 1, {-1}, {-1}};
  // Otherwise a roll of the sensors would land between output points.
  if (symmetry.n_output_cells % symmetry.n_input_cells != 0)
    symmetry.n_input_cells = symmetry.n_output_cells = 0;
  return {
      {{"u", {{uniform_axis("x", p.n_sensors, 0, p.length)}}}},
      {{uniform_axis("t", p.n_times, 0, p.end_time), uniform_axis("x", p.n_points, 0, p.length)}},
      {"s"},
      {symmetry}};
}

void Burgers::solve(Span<const double> input, Span<double> output) const {
  const Parameters &p = parameters;
  check_arguments("Burgers", input, p.n_sensors, output, std::size_t{p.n_times} * p.n_points);
  const std::size_t n_in = p.n_sensors - 1;
  const std::size_t n_out = p.n_points - 1;
  Matrix<double> values(1, std::max(n_in, n_out));
  Matrix<Complex> modes(1, values.size() / 2 + 1);

  for (std::size_t i = 0; i < n_in; ++i)
    values(0, i) = (i == 0 ? (input[0] + input[n_in]) / 2 : input[i]) / static_cast<double>(n_in);
  transforms->input.forward(values.data(), modes.data());
  if (n_in % 2 == 0)
    modes(0, n_in / 2) /= 2; // the Nyquist mode stands for both signs of its wavenumber
  // The mean only carries the rest along: s = mean + v(x - mean t, t).
  const double mean = modes(0, 0).real();
  modes(0, 0) = 0;
  BurgersStepper stepper(transforms->tables, modes.row(0).subspan(0, n_in / 2 + 1), p.accuracy);

  for (unsigned time = 0; time < p.n_times; ++time) {
    if (time > 0)
      stepper.advance();
    const Complex turn =
        std::polar(1., -2 * pi * mean * p.end_time * time / (p.n_times - 1) / p.length);
    // Modes beyond the output grid's alias onto it, which samples the solution exactly.
    std::fill_n(modes.data(), modes.size(), 0.);
    modes(0, 0) = mean;
    const Span<const Complex> solution = stepper.modes();
    Complex phase = 1;
    for (std::size_t k = 1, alias = 1; k < solution.size(); ++k) {
      phase = times(phase, turn);
      const Complex mode = times(solution[k], phase);
      if (2 * alias <= n_out)
        modes(0, alias) += mode;
      if (2 * alias >= n_out || alias == 0)
        modes(0, alias == 0 ? 0 : n_out - alias) += std::conj(mode);
      alias = alias + 1 == n_out ? 0 : alias + 1;
    }
    transforms->output.backward(modes.data(), values.data());
    double *row = &output[std::size_t{time} * p.n_points];
    std::copy_n(values.data(), n_out, row);
    row[n_out] = row[0];
  }
}

} // namespace UQDeepONet
