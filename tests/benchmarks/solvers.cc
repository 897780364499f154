// Each example's solver, as it is and coarsened until it just keeps the example's tolerance.

#include <uqdeeponet/solvers/equations/antiderivative.h>
#include <uqdeeponet/solvers/equations/burgers.h>
#include <uqdeeponet/solvers/equations/reaction_diffusion.h>
#include <uqdeeponet/tests/benchmarks/measures.h>
#include <uqdeeponet/tests/support/problems.h>

namespace UQDeepONet {
namespace {

constexpr std::size_t n_samples = 200;

/// Takes values on `from` to values on `to`, cubically: one row per point of `to`.
Matrix<double> resampling(const Axis &from, const Axis &to) {
  Matrix<double> matrix(to.size(), from.size());
  for (std::size_t i = 0; i < to.size(); ++i) {
    const Stencil stencil = cubic_stencil(from, to.coordinates[i]);
    for (std::size_t k = 0; k < stencil.indices.size(); ++k)
      matrix(i, stencil.indices[k]) += stencil.weights[k];
  }
  return matrix;
}

/// A field of one or two axes on another grid.
Matrix<double> resample(Span<const double> field, const Points &from, const Points &to) {
  const std::size_t width = from.axes.back().size();
  const Matrix<double> along_last =
      product({field.data(), field.size() / width, width, width},
              resampling(from.axes.back(), to.axes.back()), Transpose::right);
  return from.dimension() == 1 ? along_last
                               : product(resampling(from.axes[0], to.axes[0]), along_last);
}

/// Times the last of the ever coarser `ladder` that misses the tolerance no more often than the
/// gate may. Moving inputs and outputs between grids is not counted, which favours the solver.
template <class Equation, class Field>
void time_solver(benchmark::State &state, const std::vector<Equation> &ladder,
                 const typename Field::Parameters &inputs, double tolerance) {
  const Layout full = ladder[0].layout();
  const Samples exact =
      solve_samples(ladder[0], Field(inputs, full.inputs[0].sensors), n_samples, 1);
  std::size_t chosen = 0;
  Matrix<double> chosen_inputs = exact.inputs;
  for (std::size_t step = 1; state.range(0) == 1 && step < ladder.size(); ++step) {
    const Layout coarse = ladder[step].layout();
    const Matrix<double> moved = product(
        exact.inputs, resampling(full.inputs[0].sensors.axes[0], coarse.inputs[0].sensors.axes[0]),
        Transpose::right);
    std::vector<double> output(coarse.n_outputs());
    double n_missed = 0;
    for (std::size_t i = 0; i < n_samples; ++i) {
      ladder[step].solve(moved.row(i), output);
      const Matrix<double> answer = resample(output, coarse.output_points, full.output_points);
      n_missed += relative_error(answer, exact.outputs.row(i)) > tolerance ? 1 : 0;
    }
    if (n_missed > 0.02 * n_samples)
      break;
    chosen = step;
    chosen_inputs = moved;
  }

  std::vector<double> output(ladder[chosen].layout().n_outputs());
  for (std::size_t i = 0; state.KeepRunning(); ++i)
    ladder[chosen].solve(chosen_inputs.row(i % n_samples), output);
  state.counters["rung"] = static_cast<double>(chosen);
  state.counters["outputs"] = static_cast<double>(output.size());
}

void antiderivative(benchmark::State &state) {
  std::vector<Antiderivative> ladder;
  for (unsigned n = 100; n >= 4; n -= 2)
    ladder.emplace_back(Antiderivative::Parameters{n});
  time_solver<Antiderivative, GaussianProcess>(state, ladder, {0.2, -2, 2}, 1e-3);
}

/// Fewer points in x would miss the tolerance at once, so only the time steps grow.
void reaction_diffusion(benchmark::State &state) {
  std::vector<ReactionDiffusion> ladder;
  for (unsigned n = 100; n >= 4; n -= 2)
    ladder.emplace_back(ReactionDiffusion::Parameters{0.01, 0.01, 1, 1, 100, 100, n});
  time_solver<ReactionDiffusion, GaussianProcess>(state, ladder, {}, 1e-4);
}

/// The solver ends a step at each output time, so the ladder loosens its accuracy to the tolerance
/// and then thins those times out.
void burgers(benchmark::State &state, const PeriodicField::Parameters &inputs, double tolerance) {
  std::vector<Burgers> ladder = {Burgers({})};
  for (unsigned n = 101; n >= 6; n -= 5)
    ladder.emplace_back(Burgers::Parameters{0.01, 1, 1, 101, 101, n, tolerance});
  time_solver<Burgers, PeriodicField>(state, ladder, inputs, tolerance);
}

void both_ways(benchmark::internal::Benchmark *benchmark) {
  benchmark->ArgName("coarsened")->Arg(0)->Arg(1)->Unit(benchmark::kMicrosecond);
}

BENCHMARK(antiderivative)->Name("solver/antiderivative")->Apply(both_ways);
BENCHMARK(reaction_diffusion)->Name("solver/reaction-diffusion")->Apply(both_ways);
BENCHMARK_CAPTURE(burgers, smooth, {625, 25, 4}, 1e-3)->Name("solver/burgers")->Apply(both_ways);
BENCHMARK_CAPTURE(burgers, rough, {25, 25, 2}, 2e-2)
    ->Name("solver/burgers-rough")
    ->Apply(both_ways);

} // namespace
} // namespace UQDeepONet
