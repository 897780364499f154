#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/recipes/build_model.h>
#include <uqdeeponet/surrogate/recipes/compression.h>
#include <uqdeeponet/surrogate/recipes/plan.h>

#include <utility>

namespace UQDeepONet {
namespace {

void install_networks(Model &model, const Task &task, const TrainedMembers &trained) {
  const std::size_t n_members = trained.rows.n_rows();
  Matrix<float> priors(n_members, task.n_prior_parameters());
  for (std::size_t m = 0; m < n_members; ++m) {
    UQDEEPONET_REQUIRE(
        all_finite(trained.rows.row(m)),
        "Training diverged: member {} has weights or a loss that are not finite. Lower 'Learning "
        "rate', or set 'Standardize' if the data are far from order one.",
        m);
    task.prior_weights(static_cast<int>(m), priors.row(m));
  }

  model.losses = Matrix<float>(0, 3);
  for (int check = 0, last = 0; check < TrainedMembers::n_validation_checks; ++check) {
    const int step = TrainedMembers::steps_before(check, task.n_steps);
    std::array<float, 3> row = {static_cast<float>(step), 0, 0};
    for (std::size_t m = 0; m < n_members; ++m)
      for (const int kind : {0, 1})
        row[1 + kind] += trained.losses()(m, 2 * check + kind) / static_cast<float>(n_members);
    if (std::exchange(last, step) < step)
      model.losses.append_row(row);
  }

  std::size_t first_weight = 0;
  std::size_t first_prior = 0;
  const auto take = [&](const TowerShape &shape) {
    Towers towers{
        shape, Matrix<float>(trained.weights().columns(first_weight, shape.network.n_parameters())),
        Matrix<float>(priors.view().columns(first_prior, shape.prior.n_parameters()))};
    first_weight += towers.weights.n_columns();
    first_prior += towers.priors.n_columns();
    return towers;
  };
  model.branch = take(task.branch);
  model.trunk = take(task.trunk);
}

} // namespace

Model build_model(const Samples &samples, const Layout &layout, const SurrogateSettings &settings,
                  const Resources &resources, Progress &progress, const Model *present) {
  layout.validate();
  Layout used = layout;
  if (!samples.aligned() || !settings.use_symmetries.value_or(!settings.is_paper()))
    used.symmetries.clear();

  progress.begin("Reducing the samples", 0);
  const TrainingSet set(samples, used, settings);
  const Planner planner(set, settings, present);
  Plan plan = planner.choose(resources, progress);
  Model &model = plan.draft.model;
  install_networks(model, plan.task,
                   train({plan.task}, planner.ensemble_size(), resources, progress)[0]);

  progress.begin("Compiling the model", 0);
  const TrainingData &data = *plan.task.data;
  std::vector<Matrix<double>> modes;
  modes.reserve(model.components.size());
  for (std::size_t c = 0; c < model.components.size(); ++c)
    modes.push_back(planner.regression().span_outputs(model, c, data));
  compress_outputs(model, modes,
                   data.branch_inputs.view().rows(set.n_training(), set.n_validation()));
  model.validate();
  return std::move(model);
}

} // namespace UQDeepONet
