#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/recipes/warm_start.h>

#include <algorithm>
#include <format>
#include <limits>
#include <map>

namespace UQDeepONet {
namespace {

NetworkShape perceptron(std::size_t n_inputs, int depth, int width, int n_outputs,
                        Activation activation) {
  NetworkShape shape{{to_int(n_inputs)}, activation};
  for (int layer = 1; layer <= depth; ++layer)
    shape.sizes.push_back(layer < depth ? width : n_outputs);
  return shape;
}

/// Faint parts of an input are not worth a feature, nor a refusal by the guard.
constexpr double least_input_loss = 1e-5;

int members_of(const SurrogateSettings &settings) {
  return settings.ensemble_size.value_or(settings.is_paper() ? 128 : 8);
}

int depth_of(const SurrogateSettings &settings) {
  return settings.depth.value_or(settings.is_paper() ? 3 : 5);
}

int width_of(const SurrogateSettings &settings) {
  return settings.width.value_or(128);
}

} // namespace

double least_training_bytes(const SurrogateSettings &settings, const Layout &layout) {
  const bool has_trunk = settings.trunk ? *settings.trunk == Trunk::learned : settings.is_paper();
  const double width = width_of(settings);
  const double n_layers =
      (has_trunk ? 2 : 1) * std::max(depth_of(settings) - (has_trunk ? 1 : 2), 0);
  const double n_weights =
      n_layers * width * width +
      (settings.is_paper() ? static_cast<double>(layout.n_inputs()) * width : 0);
  // Weights and priors are held as trained, as a model and compiled; a thread adds its optimizer.
  const double n_copies = (settings.is_paper() ? 4. : 3.) * members_of(settings);
  const double n_activations = 2 * n_layers * width * settings.batch_size.value_or(1);
  const double n_busy = std::min<double>(n_threads(), members_of(settings));
  return sizeof(float) * (n_copies * n_weights + n_busy * (5 * n_weights + n_activations));
}

Planner::Planner(const TrainingSet &set, const SurrogateSettings &settings, const Model *present)
    : set(set), settings(settings), present(present),
      learned_trunk(settings.trunk ? *settings.trunk == Trunk::learned
                                   : settings.is_paper() || !set.samples.aligned()),
      width(width_of(settings)),
      inputs(set, settings.standardize.value_or(!settings.is_paper()), settings.max_rank) {
  UQDEEPONET_REQUIRE(learned_trunk || set.samples.aligned(),
                     "A POD trunk needs samples that share their points. Use the learned trunk.");
  outputs = learned_trunk ? trunk_regression(set, settings, width)
                          : pod_regression(set, inputs, settings);
}

int Planner::ensemble_size() const {
  return members_of(settings);
}

Draft Planner::draft(ReducedInputs reduced, std::size_t n_training, double allowed_loss) const {
  const auto data = std::make_shared<TrainingData>();
  data->branch_inputs = std::move(reduced.features);
  data->n_training = static_cast<int>(n_training);
  data->first_validation = static_cast<int>(set.n_training());
  Draft result;
  result.model.layout = set.layout;
  result.model.errors_about_mean = settings.errors_about_mean;
  result.model.input = std::move(reduced.map);
  result.data = data;
  outputs->pose(result, *data, allowed_loss);
  return result;
}

Plan Planner::complete(Draft draft, const Task &defaults, int prior_width) const {
  Task task = defaults;
  task.data = draft.data;
  task.seed = settings.seed;
  task.sampler = settings.sampler.value_or(defaults.sampler);
  task.n_batch_functions = settings.batch_size.value_or(defaults.n_batch_functions);
  // Unaligned samples share no points, so each function of a batch costs its own trunk rows.
  task.n_batch_points =
      settings.batch_points.value_or(set.samples.aligned() ? defaults.n_batch_points : 4);
  task.optimizer = settings.optimizer.value_or(defaults.optimizer);
  task.weight_decay = settings.weight_decay.value_or(defaults.weight_decay);
  task.rate = {settings.learning_rate.value_or(defaults.rate.peak),
               settings.decay_rate.value_or(defaults.rate.decay),
               settings.decay_steps.value_or(defaults.rate.decay_steps),
               defaults.rate.cosine && !settings.decay_rate && !settings.decay_steps};

  const auto tower = [&](std::size_t n_inputs) {
    const int n_layers = depth_of(settings);
    const int n_outputs = draft.data->output_offsets.back();
    const Activation activation = settings.activation.value_or(defaults.branch.network.activation);
    return TowerShape{
        perceptron(n_inputs, n_layers, width, n_outputs, activation),
        perceptron(n_inputs, n_layers, prior_width, n_outputs, activation),
        static_cast<float>(settings.prior_scale.value_or(defaults.branch.prior_scale))};
  };
  task.branch = tower(draft.data->branch_inputs.n_columns());
  if (learned_trunk)
    task.trunk = tower(draft.data->trunk_inputs.n_columns());
  Plan plan{std::move(draft), std::move(task)};
  if (present != nullptr)
    start_from(*present, *outputs, ensemble_size(), plan);
  return plan;
}

Plan Planner::paper_plan() const {
  Task defaults;
  defaults.n_steps = settings.iterations.value_or(30000);
  defaults.n_batch_functions = 512;
  defaults.n_batch_points = 128;
  defaults.allow_tf32 = true;
  // The networks train on every sample; only the bases hold some out.
  Draft made = draft(inputs.reduce(inputs.rank_for(10 * least_input_loss), std::nullopt),
                     set.size(), 100 * least_error);
  return complete(std::move(made), defaults, width);
}

Plan Planner::standard_plan(const Choice &choice, double allowed_loss, int n_steps) const {
  Task defaults;
  defaults.branch.network.activation = Activation::silu;
  defaults.branch.prior_scale = static_cast<float>(choice.prior_scale);
  defaults.sampler = Sampler::functions_by_points;
  defaults.n_batch_functions = learned_trunk ? 128 : 256;
  defaults.n_batch_points = 256;
  defaults.loss = Loss::norm;
  defaults.optimizer = Optimizer::soap;
  defaults.rate.peak = learned_trunk ? 3e-3 : 6e-3;
  defaults.rate.cosine = true;
  defaults.weight_decay = choice.weight_decay;
  defaults.n_steps = n_steps;
  defaults.keeps_best = true;

  const std::size_t n_features = std::max(inputs.rank_for(std::max(allowed_loss, least_input_loss)),
                                          outputs->least_input_rank());
  Draft made = draft(inputs.reduce(n_features, choice.whitening), set.n_training(),
                     std::max(allowed_loss, 0.1 * least_error));
  // A narrow prior is as good a random function, and nearly halves the cost of a query.
  return complete(std::move(made), defaults, std::min(width, 32));
}

Plan Planner::choose(const Resources &resources, Progress &progress) const {
  if (settings.is_paper())
    return paper_plan();

  const int full_length = settings.iterations.value_or(learned_trunk ? 8000 : 10000);
  const int pilot_length = std::max(std::min(full_length / 10, 1000), 1);
  std::vector<Choice> choices = {{0.25, 0, 1}, {0.5, 0, 1}, {0, 1, 0.1}, {0, 5, 0.1}};
  const double baseline = outputs->baseline_error();
  if (baseline < least_error) // the linear term has left nothing to learn
    return standard_plan(choices[0], 0, settings.iterations.value_or(pilot_length));

  // All choices run briefly, and the better two again for three times as long. Truncation may lose
  // a small share of the error that is in sight.
  const double first_error = rank(choices, baseline / 1000, pilot_length, resources, progress);
  choices.resize(2);
  const double second_error =
      rank(choices, first_error / 30, 3 * pilot_length, resources, progress);

  // Where longer training gains little, the samples are scarce or noisy and it would overfit.
  const int n_steps = second_error < 0.9 * first_error ? full_length
                      : second_error < first_error     ? 3 * pilot_length
                                                       : pilot_length;
  return standard_plan(choices[0], std::min(first_error, second_error) / 20,
                       settings.iterations.value_or(n_steps));
}

double Planner::rank(std::vector<Choice> &choices, double allowed_loss, int n_steps,
                     const Resources &resources, Progress &progress) const {
  std::vector<Task> tasks;
  double error_per_loss = 1;
  for (const Choice &choice : choices) {
    Plan plan = standard_plan(choice, allowed_loss, n_steps);
    error_per_loss = plan.draft.error_per_loss;
    tasks.push_back(std::move(plan.task));
  }
  const std::vector<TrainedMembers> pilots =
      train(tasks, 1, resources, progress,
            std::format("Comparing {} settings on the validation split", tasks.size()));

  std::multimap<double, Choice> by_error;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    const double error = pilots[i].validation_loss(0) * error_per_loss;
    by_error.emplace(std::isfinite(error) ? error : std::numeric_limits<double>::max(), choices[i]);
  }
  std::ranges::transform(by_error, choices.begin(), [](const auto &entry) { return entry.second; });
  return std::min(by_error.begin()->first, outputs->baseline_error());
}

} // namespace UQDeepONet
