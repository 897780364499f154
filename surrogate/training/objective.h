#pragma once

// A batch, its loss and its gradient, for any executor.

#include <uqdeeponet/surrogate/training/batch_sampler.h>
#include <uqdeeponet/surrogate/training/loss_kernels.h>
#include <uqdeeponet/surrogate/training/member_group.h>
#include <uqdeeponet/surrogate/training/tower_pass.h>

#include <optional>

namespace UQDeepONet {

/// Everything is public because nvcc allows device lambdas in public functions alone.
template <class T, class Executor>
struct Objective {
  /// `weights` holds the parameters at which the loss is evaluated, now and later.
  Objective(Executor &group_executor, MemberGroup group, Batch<const T> weights)
      : executor(group_executor), task(*group[0].task), data(*task.data),
        n_functions(task.n_batch_functions), n_points(task.n_points_per_function()),
        shares_points(data.aligned && task.sampler != Sampler::pairs),
        member_indices(upload_members<int>(
            executor, group, 1, 1,
            [](const GroupMember &member, Span<int> index) { index[0] = member.index; })),
        priors(upload_priors<T>(executor, group)),
        branch(executor, task.branch,
               upload_table<T>(executor, group, &TrainingData::branch_inputs), weights, 0, priors,
               n_functions),
        terms{.targets = upload_table<float>(executor, group, &TrainingData::targets),
              .error_weights = upload_table<float>(executor, group, &TrainingData::error_weights),
              .output_offsets = executor.share(as_row(Span<const int>(data.output_offsets))).data,
              .functions = branch.row_indices,
              .losses = executor.template allocate<T>(1, n_functions),
              .n_all_points = data.n_points(),
              .is_aligned = data.aligned,
              .is_squared = task.loss == Loss::squared,
              .per_error = task.trunk.empty() ? T(1) : T(1) / static_cast<T>(n_points),
              .per_component = T(1) / static_cast<T>(data.n_components()),
              .per_function = T(1) / static_cast<T>(data.n_components() * n_functions)} {
    if (task.trunk.empty())
      return;
    const int n_trunk_rows = shares_points ? n_points : n_functions * n_points;
    trunk.emplace(executor, task.trunk,
                  upload_table<T>(executor, group, &TrainingData::trunk_inputs), weights,
                  task.branch.network.n_parameters(),
                  priors.columns(task.branch.prior.n_parameters(), task.trunk.prior.n_parameters()),
                  n_trunk_rows);
    errors = executor.template allocate<T>(n_functions,
                                           (shares_points ? data.n_components() : 1) * n_points);
    // Merging repeats pays once a batch has many, and needs rows that are summed in turn.
    if (Executor::is_sequential && !shares_points && 8 * n_functions > data.n_training) {
      terms.functions = executor.template allocate<int>(1, n_functions);
      branch_rows.resize(n_functions);
    }
    if (shares_points || n_points > 1 || merges_repeats())
      branch.output_derivative =
          executor.template allocate<T>(n_functions, task.branch.n_outputs());
    if (shares_points)
      trunk->output_derivative =
          executor.template allocate<T>(n_trunk_rows, task.trunk.n_outputs());
  }

  BatchSampler get_training_sampler(int step) const {
    return BatchSampler::make_training(task, member_indices, step);
  }
  BatchSampler get_validation_sampler(int index) const {
    return BatchSampler::make_validation(task, member_indices, index);
  }

  /// Draws a batch, adds each of its functions' loss to `terms.losses`, and sets the derivatives
  /// of their mean by the towers' outputs.
  void evaluate_loss(const BatchSampler &sampler) {
    draw_batch(sampler);
    // The backward pass starts with the branch; this order finds the most still in cache.
    for_each_tower_group(trunk ? &*trunk : nullptr, &branch,
                         [&](auto towers) { run_forward<T>(executor, towers); });
    if (!trunk)
      executor.for_each_row("loss", n_functions, CoefficientLossKernel<T>{terms, branch.output});
    else if (shares_points)
      contract_shared_points();
    else
      contract_own_points();
  }

  /// After evaluate_loss(), passes the gradient's products to `consume`; see run_backward().
  template <class Consume>
  void propagate_gradient(const Consume &consume) {
    for_each_tower_group(&branch, trunk ? &*trunk : nullptr,
                         [&](auto towers) { run_backward<T>(executor, towers, consume); });
  }

  /// A sequential executor takes one tower after the other, and any other both together.
  template <class Run>
  static void for_each_tower_group(TowerPass<T> *first, TowerPass<T> *second, const Run &run) {
    std::vector<TowerPass<T> *> towers = {first, second};
    std::erase(towers, nullptr);
    const std::size_t count = Executor::is_sequential ? 1 : towers.size();
    for (std::size_t i = 0; i < towers.size(); i += count)
      run(std::span<TowerPass<T> *const>(towers).subspan(i, count));
  }

  void draw_batch(const BatchSampler &sampler) {
    const Batch<int> functions = terms.functions;
    const Batch<int> points = trunk ? trunk->row_indices : Batch<int>();
    executor.for_each(
        "draw batch", 1, std::max(functions.n_columns, points.n_columns),
        UQDEEPONET_LAMBDA(int m, int, int i) {
          if (i < functions.n_columns)
            functions(m, i) = sampler.get_function(m, i);
          if (i < points.n_columns)
            points(m, i) = sampler.get_trunk_row(m, i);
        });
    if (merges_repeats())
      merge_repeats();
  }

  bool merges_repeats() const { return !branch_rows.empty(); }

  /// Has the branch evaluate each function once, however often it was drawn. On the host only.
  void merge_repeats() {
    row_of_function.assign(data.branch_inputs.n_rows(), -1);
    int count = 0;
    for (int i = 0; i < n_functions; ++i) {
      int &row = row_of_function[terms.functions(0, i)];
      if (row < 0) {
        row = count++;
        branch.row_indices(0, row) = terms.functions(0, i);
      }
      branch_rows[i] = row;
    }
    // Products prefer whole tiles. The extra rows hold earlier indices, and get no derivative.
    branch.row_indices.n_columns = std::min(to_int(round_up(count, 8)), n_functions);
  }

  void contract_shared_points() {
    std::vector<Gemm<T>> predictions;
    std::vector<Gemm<T>> derivatives;
    for (int c = 0; c < data.n_components(); ++c) {
      const auto select = [&](Batch<T> outputs) {
        return outputs.columns(data.output_offsets[c],
                               data.output_offsets[c + 1] - data.output_offsets[c]);
      };
      const Batch<T> b = select(branch.output);
      const Batch<T> t = select(trunk->output);
      const Batch<T> e = errors.columns(c * n_points, n_points);
      predictions.push_back({{b, t, e, Transpose::right}});
      derivatives.push_back({{e, t, select(branch.output_derivative)}});
      derivatives.push_back({{e, b, select(trunk->output_derivative), Transpose::left}});
    }
    executor.multiply("branch times trunk", predictions);
    executor.for_each_row("loss", n_functions,
                          SharedPointsLossKernel<T>{terms, trunk->row_indices, errors});
    executor.multiply("branch and trunk derivatives", derivatives);
  }

  void contract_own_points() {
    if (merges_repeats())
      std::fill_n(branch.output_derivative.data,
                  branch.network.n_rows() * branch.output_derivative.row_stride, T(0));
    executor.for_each_row("loss", n_functions,
                          OwnPointsLossKernel<T>{terms, trunk->row_indices,
                                                 merges_repeats() ? branch_rows.data() : nullptr,
                                                 branch.output, branch.output_derivative,
                                                 trunk->output, errors});
  }

  Executor &executor;
  const Task &task;
  const TrainingData &data;
  int n_functions;
  int n_points;
  bool shares_points;
  Batch<const int> member_indices;
  Batch<const T> priors;
  TowerPass<T> branch;
  std::optional<TowerPass<T>> trunk;
  LossTerms<T> terms;
  Batch<T> errors;
  std::vector<int> branch_rows;
  std::vector<int> row_of_function;
};

} // namespace UQDeepONet
