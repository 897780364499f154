// Training at the shapes of the JAX peers, and the whole Burgers example.

#include <uqdeeponet/solvers/equations/burgers.h>
#include <uqdeeponet/surrogate/kernels/cpu_executor.h>
#include <uqdeeponet/surrogate/recipes/plan.h>
#include <uqdeeponet/tests/benchmarks/measures.h>
#include <uqdeeponet/tests/support/random_task.h>

#include <map>

namespace UQDeepONet {
namespace {

/// Includes setting the members up: their weights, and the tables of their priors.
void time_training(benchmark::State &state, Task task) {
  const auto n_members = static_cast<int>(state.range(0));
  task.n_batch_functions = static_cast<int>(state.range(1));
  Progress silent;
  n_threads(); // starts Kokkos
  task.n_steps = static_cast<int>(state.range(2));
  while (state.KeepRunning())
    benchmark::DoNotOptimize(train({task}, n_members, {}, silent));
  state.counters["member_steps_per_second"] =
      per_second(static_cast<double>(n_members) * task.n_steps);
  state.counters["peak_gigabytes"] = peak_gigabytes();
}

/// The shapes of the paper's reaction-diffusion experiment. Timings do not depend on the values.
void paper_training(benchmark::State &state) {
  time_training(state, make_paper_task(100, 1, 1000, 10000));
}

/// The shapes that the default recipe chooses for the Burgers example.
void default_training(benchmark::State &state) {
  Task task = make_soap_task({128, 128, 128, 128}, 1);
  const auto data = std::make_shared<TrainingData>();
  data->branch_inputs = random_matrix<float>(6000, 74, 1);
  data->targets = random_matrix<float>(6000, 160, 2);
  data->error_weights = random_matrix<float>(6000, 1, 3);
  data->n_training = 5400;
  data->first_validation = 5800;
  data->output_offsets = {0, 160};
  task.data = data;
  task.branch = {{{74, 128, 128, 128, 128, 160}, Activation::silu},
                 {{74, 32, 32, 32, 32, 160}, Activation::silu}};
  task.rate.peak = 1e-3;
  time_training(state, task);
}

void configure_training(benchmark::internal::Benchmark *settings) {
  settings->ArgNames({"members", "batch", "steps"})
      ->Iterations(1)
      ->UseRealTime()
      ->Unit(benchmark::kSecond);
}

/// The cases of two steps are for the per-kernel profile.
void configure_paper(benchmark::internal::Benchmark *settings) {
  configure_training(settings);
  if (!has_gpu())
    settings->Args({16, 512, 2000})->Args({16, 64, 5000});
  else
    settings->ArgsProduct({{16, 128}, {512}, {2}})
        ->ArgsProduct({{16}, {512, 64}, {30000}})
        ->ArgsProduct({{128, 512}, {512, 64}, {5000}});
}

void configure_default(benchmark::internal::Benchmark *settings) {
  configure_training(settings);
  if (!has_gpu())
    settings->Args({8, 256, 2000});
  else
    settings->ArgsProduct({{8, 128}, {256}, {2}})->Args({8, 256, 10000})->Args({128, 256, 3000});
}
BENCHMARK(paper_training)->Apply(configure_paper);
BENCHMARK(default_training)->Apply(configure_default);

/// Adds up the seconds of the stages, by the first word of their names.
struct StageTimer : Progress {
  void begin(const std::string &name, double /*total*/) override {
    if (!stage.empty())
      seconds[stage] += stopwatch.seconds();
    stage = name.substr(0, name.find(' '));
    stopwatch = {};
  }

  std::map<std::string, double> seconds;
  std::string stage;
  Stopwatch stopwatch;
};

/// From 1,000 solves to a model, and its mean error on 1,000 others. The paper recipe has 16
/// members.
void burgers(benchmark::State &state) {
  const Burgers equation({});
  const PeriodicField field({}, sensors_of(equation));
  const auto seed = static_cast<std::uint64_t>(state.range(2));
  const Samples samples = solve_samples(equation, field, 1000, seed);
  SurrogateSettings settings;
  settings.seed = seed;
  if (state.range(0) == 1) {
    settings.recipe = Recipe::paper;
    settings.ensemble_size = 16;
  }
  const Resources resources{state.range(1) == 1 ? Schedule::lock_step : Schedule::per_member};
  StageTimer timer;
  Model model;
  while (state.KeepRunning())
    model = build_model(samples, equation.layout(), settings, resources, timer);
  timer.begin("", 0);
  for (const auto &[stage, seconds] : timer.seconds)
    state.counters[stage] = seconds;
  state.counters["mean_error"] =
      mean_error(model, solve_samples(equation, field, 1000, seed + 100));
}
BENCHMARK(burgers)
    ->ArgNames({"paper", "lock_step", "seed"})
    ->ArgsProduct({{0, 1}, {0, 1}, {11, 12, 13}})
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);

/// The CPU's ceiling: one in-cache product on every thread, over and over.
void product_rate(benchmark::State &state) {
  constexpr int n_repeats = 20000;
  while (state.KeepRunning())
    parallel_for("products", n_threads(), [](std::size_t) {
      const Matrix<float> a = random_matrix<float>(64, 128, 1);
      const Matrix<float> b = random_matrix<float>(128, 128, 2);
      Matrix<float> c(64, 128);
      for (int i = 0; i < n_repeats; ++i)
        CpuExecutor::multiply(GemmArguments<float>{shared_batch(a.view()), shared_batch(b.view()),
                                                   shared_batch(c.view())});
    });
  state.counters["flops"] = per_second(2. * 64 * 128 * 128 * n_repeats * n_threads());
}
BENCHMARK(product_rate)->UseRealTime()->Unit(benchmark::kSecond);

} // namespace
} // namespace UQDeepONet
