// Queries on the Burgers example's grid, with models that are really trained.

#include <uqdeeponet/solvers/equations/burgers.h>
#include <uqdeeponet/surrogate/evaluation/at_points.h>
#include <uqdeeponet/tests/benchmarks/measures.h>
#include <uqdeeponet/tests/support/problems.h>

#include <map>

namespace UQDeepONet {
namespace {

Samples burgers_samples(std::size_t n, std::uint64_t seed) {
  const Burgers equation({});
  return solve_samples(equation, PeriodicField({}, sensors_of(equation)), n, seed);
}

Model burgers_model(Recipe recipe, int n_members, std::optional<int> n_steps) {
  SurrogateSettings settings;
  settings.recipe = recipe;
  settings.ensemble_size = n_members;
  settings.iterations = n_steps;
  return train_quietly(burgers_samples(1000, 1), Burgers({}).layout(), settings);
}

/// Every query passes the gate, which is the costly case.
void queries(benchmark::State &state) {
  static std::map<Recipe, CompiledModel> models;
  const Recipe recipe = state.range(0) == 1 ? Recipe::paper : Recipe::standard;
  if (!models.contains(recipe))
    models.emplace(recipe, burgers_model(recipe, 16, std::nullopt));
  const CompiledModel &model = models.at(recipe);

  const auto n = static_cast<std::size_t>(state.range(1));
  const Matrix<double> inputs = burgers_samples(256, 2).inputs;
  std::vector<Assessment> assessments(n);
  Matrix<double> means(n, model.model().layout.n_outputs());
  Matrix<double> deviations(state.range(2) == 1 ? n : 0, means.n_columns());
  for (std::size_t i = 0; state.KeepRunning(); ++i)
    if (n == 1)
      model.predict(inputs.row(i % inputs.n_rows()), Gate::open(), means, deviations);
    else
      model.predict(inputs, Gate::open(), {assessments, means, deviations});
  state.counters["fields_per_second"] = per_second(static_cast<double>(n));
}
BENCHMARK(queries)
    ->ArgNames({"paper", "batch", "deviation"})
    ->ArgsProduct({{0, 1}, {1, 256}, {1, 0}})
    ->UseRealTime()
    ->Unit(benchmark::kMicrosecond);

/// Large batches on the host's threads and on the GPU. The cost hardly depends on the training.
void batches(benchmark::State &state) {
  static std::map<long, CompiledModel> models;
  const long n_members = state.range(0);
  if (!models.contains(n_members))
    models.emplace(n_members, burgers_model(Recipe::standard, static_cast<int>(n_members), 2000));
  const CompiledModel &model = models.at(n_members);

  const auto n = static_cast<std::size_t>(state.range(1));
  const Matrix<double> inputs = burgers_samples(n, 2).inputs;
  std::vector<Assessment> assessments(n);
  Matrix<double> means(n, model.model().layout.n_outputs());
  Matrix<double> deviations(state.range(2) == 1 ? n : 0, means.n_columns());
  const auto predict = [&] {
    model.predict(inputs, Gate::open(), {assessments, means, deviations},
                  state.range(3) == 1 ? Place::device : Place::host);
  };
  predict(); // uploads the model
  while (state.KeepRunning())
    predict();
  state.counters["fields_per_second"] = per_second(static_cast<double>(n));
}
BENCHMARK(batches)
    ->ArgNames({"members", "batch", "deviation", "device"})
    ->ArgsProduct({{8, 128}, {128, 2048}, {0, 1}, {0, 1}})
    ->Iterations(5)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

/// 128 members at a million new points. The cost does not depend on how long they trained.
void new_points(benchmark::State &state) {
  const Model model =
      burgers_model(state.range(0) == 1 ? Recipe::paper : Recipe::standard, 128, 50);
  Matrix<double> points(1000000, 2);
  for (std::size_t i = 0; i < points.size(); ++i)
    points.data()[i] = RandomKey(3, Stream::inputs)[i].uniform();
  const Matrix<double> input = burgers_samples(1, 2).inputs;
  while (state.KeepRunning())
    benchmark::DoNotOptimize(predict_at_points(model, input, points));
  state.counters["peak_gigabytes"] = peak_gigabytes();
}
BENCHMARK(new_points)
    ->ArgName("paper")
    ->Arg(0)
    ->Arg(1)
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);

} // namespace
} // namespace UQDeepONet
