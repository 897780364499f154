#include <uqdeeponet/solvers/equations/burgers_stepper.h>
#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/random.h>
#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/base/vectorized.h>

#include <array>

namespace UQDeepONet {
namespace {

/// phi_j(z) = the sum over n of z^n / (n + j)!, for j = 1, 2, 3.
std::array<double, 3> phi_functions(double z) {
  if (std::abs(z) > 1) {
    const double first = std::expm1(z) / z;
    const double second = (first - 1) / z;
    return {first, second, (second - 0.5) / z};
  }
  // The closed forms cancel for small z.
  double third = 1;
  for (int n = 20; n > 3; --n)
    third = 1 + third * z / n;
  third /= 6;
  const double second = 0.5 + z * third;
  return {1 + z * second, second, third};
}

double *reals(Matrix<Complex> &matrix, std::size_t row) {
  return reinterpret_cast<double *>(matrix.row(row).data());
}

/// The squared norm of the modes from `first` on.
double energy(Span<const Complex> modes, std::size_t first = 0) {
  const Span<const double> parts(reinterpret_cast<const double *>(modes.data() + first),
                                 2 * (modes.size() - first));
  return dot(parts, parts);
}

/// The modes from this one on show whether a level resolves the solution.
std::size_t tail_start(int level) {
  return BurgersTables::n_modes(level) * 7 / 8 - 1;
}

template <class Body>
void for_each_part(std::size_t n, const Body &body) {
  host_for_each(std::size_t{1}, n, [body](std::size_t, std::size_t i) { body(i); });
}

} // namespace

BurgersTables::BurgersTables(double viscosity, double length, double interval)
    : viscosity(viscosity), wavenumber(2 * pi / length), interval(interval) {}

const RealFft &BurgersTables::fft(int level) const {
  const std::lock_guard lock(mutex);
  return ffts.try_emplace(level, n_points(level)).first->second;
}

const BurgersTables::Step &BurgersTables::step(int level, int halvings) const {
  const std::lock_guard lock(mutex);
  Step &step = steps[{level, halvings}];
  const double h = std::ldexp(interval, -halvings);
  for (std::size_t part = step.decay.size(); part < 2 * n_modes(level); ++part) {
    const std::size_t mode = part / 2;
    const double z = -h * viscosity * std::pow(wavenumber * static_cast<double>(mode), 2);
    const auto [first, second, third] = phi_functions(z);
    step.decay.push_back(std::exp(z));
    step.half_decay.push_back(std::exp(z / 2));
    step.half_weight.push_back(h / 2 * phi_functions(z / 2)[0]);
    step.first_weight.push_back(h * (first - 3 * second + 4 * third));
    step.middle_weight.push_back(h * (2 * second - 4 * third));
    step.last_weight.push_back(h * (4 * third - second));
  }
  return step;
}

BurgersStepper::BurgersStepper(const BurgersTables &tables, Span<const Complex> initial_modes,
                               double accuracy)
    : tables(tables), accuracy(accuracy), state(as_row(initial_modes)) {
  // The first output repeats the input, so no mode is dropped before the first step.
  int first_level = 0;
  while (BurgersTables::n_modes(first_level) < initial_modes.size())
    ++first_level;
  set_level(first_level);
}

void BurgersStepper::set_level(int new_level) {
  UQDEEPONET_REQUIRE(new_level < BurgersTables::n_levels,
                     "Burgers' equation: {} points do not resolve the solution. The input is too "
                     "large for this viscosity.",
                     BurgersTables::n_points(BurgersTables::n_levels - 1));
  level = new_level;
  const std::size_t n_modes = BurgersTables::n_modes(level);
  Matrix<Complex> resized(2, n_modes);
  std::copy_n(state.data(), std::min(n_modes, state.n_columns()), resized.data());
  state = std::move(resized);
  trial = Matrix<Complex>(2, n_modes);
  stages = Matrix<Complex>(5, n_modes);
  values = Matrix<double>(1, BurgersTables::n_points(level));
  spectrum = Matrix<Complex>(1, values.size() / 2 + 1);
  fft = &tables.fft(level);
  step = nullptr;
  transport(reals(state, 0), reals(state, 1));
}

void BurgersStepper::transport(const double *v, double *result) {
  const std::size_t n_modes = state.n_columns();
  double *const parts = reals(spectrum, 0);
  std::fill(std::copy_n(v, 2 * n_modes, parts), parts + 2 * spectrum.size(), 0.);
  double *const field = values.data();
  fft->backward(spectrum.data(), field);
  for_each_part(values.size(), [=](std::size_t i) { field[i] *= field[i]; });
  fft->forward(field, spectrum.data());
  const double factor = tables.first_wavenumber() / (2 * static_cast<double>(values.size()));
  for_each_part(n_modes, [=](std::size_t k) {
    const double slope = factor * static_cast<double>(static_cast<int>(k));
    result[2 * k] = slope * parts[2 * k + 1];
    result[2 * k + 1] = -slope * parts[2 * k];
  });
}

double BurgersStepper::try_step() {
  if (step == nullptr)
    step = &tables.step(level, halvings);
  const std::size_t n = 2 * state.n_columns();
  const double *const v = reals(state, 0);
  const double *const nv = reals(state, 1);
  double *const a = reals(stages, 0);
  double *const b = reals(stages, 1);
  double *const na = reals(stages, 2);
  double *const nb = reals(stages, 3);
  double *const nc = reals(stages, 4);
  double *const next = reals(trial, 0);
  double *const n_next = reals(trial, 1);
  const double *const e = step->decay.data();
  const double *const e2 = step->half_decay.data();
  const double *const q = step->half_weight.data();
  const double *const f1 = step->first_weight.data();
  const double *const f2 = step->middle_weight.data();
  const double *const f3 = step->last_weight.data();

  for_each_part(n, [=](std::size_t i) { a[i] = e2[i] * v[i] + q[i] * nv[i]; });
  transport(a, na);
  for_each_part(n, [=](std::size_t i) { b[i] = e2[i] * v[i] + q[i] * na[i]; });
  transport(b, nb);
  for_each_part(n, [=](std::size_t i) { b[i] = e2[i] * a[i] + q[i] * (2 * nb[i] - nv[i]); });
  transport(b, nc);
  for_each_part(n, [=](std::size_t i) {
    next[i] = e[i] * v[i] + f1[i] * nv[i] + f2[i] * (na[i] + nb[i]) + f3[i] * nc[i];
  });
  // The next step needs this term anyway. In place of the last stage's, it gives a third-order
  // step.
  transport(next, n_next);
  for_each_part(n, [=](std::size_t i) { a[i] = f3[i] * (n_next[i] - nc[i]); });
  return energy(stages.row(0));
}

void BurgersStepper::advance() {
  constexpr int most_halvings = 30;
  constexpr long most_work = 1L << 28U;
  constexpr long whole = 1L << most_halvings;
  long work = 0;
  for (long done = 0; done < whole;) {
    const double size = energy(state.row(0));
    if (size < 1e-280) // nothing is left, and error estimates would underflow
      return;
    work += static_cast<long>(values.size());
    UQDEEPONET_REQUIRE(
        std::isfinite(size) && halvings < most_halvings && work < most_work,
        "Burgers' equation needs too many time steps. The input is too large for this viscosity.");
    // Both estimates are pessimistic, and viscosity damps what earlier steps got wrong.
    const double limit = size * accuracy * accuracy;

    const double error = try_step();
    if (!(error <= limit)) {
      ++halvings;
      step = nullptr;
    } else if (energy(trial.row(0), tail_start(level)) > limit)
      set_level(level + 1);
    else {
      std::swap(state, trial);
      done += whole >> halvings;
      // Doubling the step multiplies the squared estimate by 2^8.
      if (halvings > 0 && done % (whole >> (halvings - 1)) == 0 && 400 * error < limit) {
        --halvings;
        step = nullptr;
      }
      if (level > 0 && 4 * energy(state.row(0), tail_start(level - 1)) < limit)
        set_level(level - 1);
    }
  }
}

} // namespace UQDeepONet
