#include <uqdeeponet/solvers/equations/arguments.h>
#include <uqdeeponet/solvers/equations/reaction_diffusion.h>
#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/base/vectorized.h>

#include <algorithm>

namespace UQDeepONet {
namespace {

/// Solves (1 + 2r) x_i - r (x_(i-1) + x_(i+1)) = b_i between zero end values. Elimination runs from
/// both ends at once, which halves the chain of dependent operations.
class Tridiagonal {
public:
  Tridiagonal(std::size_t n_points, double r)
      : last(n_points - 1), half(last / 2), inverses(half + 1), carries(half + 1) {
    for (std::size_t i = 1; i <= half; ++i) {
      inverses[i] = 1 / (1 + 2 * r - r * carries[i - 1]);
      carries[i] = r * inverses[i];
    }
  }

  void solve(double *x) const {
    double left = 0;
    double right = 0;
    for (std::size_t i = 1; i < half; ++i) {
      x[i] = left = inverses[i] * x[i] + carries[i] * left;
      x[last - i] = right = inverses[i] * x[last - i] + carries[i] * right;
    }
    const double c = carries[half];
    if (last % 2 == 0)
      left = right = (inverses[half] * x[half] + c * (left + right)) / (1 - c * carries[half - 1]);
    else {
      const double from_left = inverses[half] * x[half] + c * left;
      const double from_right = inverses[half] * x[last - half] + c * right;
      left = (from_left + c * from_right) / (1 - c * c);
      right = from_right + c * left;
    }
    x[half] = left;
    x[last - half] = right;
    for (std::size_t i = half - 1; i > 0; --i) {
      x[i] = left = x[i] + carries[i] * left;
      x[last - i] = right = x[last - i] + carries[i] * right;
    }
  }

private:
  std::size_t last;
  std::size_t half;
  std::vector<double> inverses;
  std::vector<double> carries;
};

} // namespace

ReactionDiffusion::ReactionDiffusion(const Parameters &parameters) : parameters(parameters) {
  UQDEEPONET_REQUIRE(parameters.n_sensors >= 2 && parameters.n_points >= 3 &&
                         parameters.n_times >= 2,
                     "Reaction-diffusion needs at least 2 sensors, 3 points and 2 times.");
  UQDEEPONET_REQUIRE(
      parameters.diffusion >= 0 && parameters.length > 0 && parameters.end_time > 0,
      "Reaction-diffusion needs a positive length and end time, and no negative diffusion.");
  const Layout grids = layout();
  for (const double x : grids.output_points.axes[1].coordinates)
    stencils.push_back(cubic_stencil(grids.inputs[0].sensors.axes[0], x));
}

Layout ReactionDiffusion::layout() const {
  const Parameters &p = parameters;
  const Symmetry mirror{0, 1, 0, 0, {1}, {1}};
  return {
      {{"u", {{uniform_axis("x", p.n_sensors, 0, p.length)}}}},
      {{uniform_axis("t", p.n_times, 0, p.end_time), uniform_axis("x", p.n_points, 0, p.length)}},
      {"s"},
      {mirror}};
}

void ReactionDiffusion::solve(Span<const double> input, Span<double> output) const {
  check_arguments("reaction-diffusion", input, parameters.n_sensors, output,
                  std::size_t{parameters.n_times} * parameters.n_points);
  std::vector<double> on_grid(stencils.size());
  for (std::size_t i = 0; i < on_grid.size(); ++i)
    on_grid[i] = stencils[i].apply(input);
  solve([&](double, Span<double> to) { std::ranges::copy(on_grid, to.begin()); }, output);
}

void ReactionDiffusion::solve(const Source &source, Span<double> output) const {
  UQDEEPONET_REQUIRE(output.size() == std::size_t{parameters.n_times} * parameters.n_points,
                     "The reaction-diffusion output has the wrong size.");
  for (unsigned steps = 1; steps <= 4096; steps *= 2)
    if (march(source, steps, output))
      return;
  throw Error("The reaction-diffusion solution blows up before the end time, or reacts too fast "
              "for 4096 steps per output time.");
}

bool ReactionDiffusion::march(const Source &source, unsigned steps_per_output,
                              Span<double> output) const {
  const std::size_t n = parameters.n_points;
  const double dx = parameters.length / static_cast<double>(n - 1);
  const double dt = parameters.end_time / (parameters.n_times - 1) / steps_per_output;
  const double r = parameters.diffusion * dt / (2 * dx * dx);
  const double k = parameters.reaction;
  // The explicit reaction is accurate while a step changes s by a small share of itself.
  constexpr double largest_change = 0.01;
  const Tridiagonal matrix(n, r);

  std::vector<double> storage(3 * n);
  double *now = storage.data();
  double *before = now + n;
  double *const forcing = before + n;
  std::fill_n(output.begin(), n, 0.);
  for (std::size_t step = 0; step < std::size_t{parameters.n_times - 1} * steps_per_output;
       ++step) {
    source((static_cast<double>(step) + 0.5) * dt, {forcing, n});
    double n_too_fast = 0;
    vectorized([&](auto) {
      double *const next = before;
#pragma omp simd
      for (std::size_t i = 1; i < n - 1; ++i) {
        const double middle = 1.5 * now[i] - 0.5 * next[i];
        next[i] = now[i] + r * (now[i - 1] - 2 * now[i] + now[i + 1]) +
                  dt * (k * middle * middle + forcing[i]);
      }
      matrix.solve(next);
      double count = 0;
#pragma omp simd reduction(+ : count)
      for (std::size_t i = 0; i < n; ++i)
        count += std::abs(k * dt * next[i]) <= largest_change ? 0. : 1.;
      n_too_fast = count;
    });
    if (n_too_fast > 0)
      return false;
    std::swap(now, before);
    if ((step + 1) % steps_per_output == 0)
      std::copy_n(now, n, &output[(step + 1) / steps_per_output * n]);
  }
  return true;
}

} // namespace UQDeepONet
