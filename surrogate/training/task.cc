#include <uqdeeponet/surrogate/training/task.h>

#include <string_view>
#include <tuple>

namespace UQDeepONet {

bool Task::can_share_group(const Task &other) const {
  const auto get_structure = [](const Task &task) {
    const TrainingData &data = *task.data;
    const auto get_shape = [](const Matrix<float> &table) {
      return std::pair(table.n_rows(), table.n_columns());
    };
    return std::tuple(get_shape(data.branch_inputs), get_shape(data.trunk_inputs),
                      get_shape(data.targets), data.output_offsets, data.n_training,
                      data.first_validation, data.aligned, task.branch.network, task.branch.prior,
                      task.trunk.network, task.trunk.prior, task.sampler, task.n_batch_functions,
                      task.n_batch_points, task.loss, task.optimizer, task.rate, task.n_steps,
                      task.keeps_best, task.allow_tf32, task.seed);
  };
  return get_structure(*this) == get_structure(other);
}

std::uint64_t Task::digest() const {
  RandomKey key(seed, Stream::weights);
  const auto add = [&](const auto &...lists) {
    ((key = key[std::hash<std::string_view>()(
          {reinterpret_cast<const char *>(lists.data()), lists.size() * sizeof(*lists.data())})]),
     ...);
  };
  const auto add_numbers = [&](auto... numbers) {
    add(std::vector{static_cast<double>(numbers)...});
  };
  add(data->branch_inputs, data->trunk_inputs, data->targets, data->error_weights,
      data->output_offsets);
  add_numbers(data->n_training, data->first_validation, data->aligned, sampler, n_batch_functions,
              n_batch_points, loss, optimizer, rate.peak, rate.decay, rate.decay_steps, rate.cosine,
              weight_decay, n_steps, keeps_best, allow_tf32);
  for (const TowerShape *tower : {&branch, &trunk}) {
    add(tower->network.sizes, tower->prior.sizes);
    add_numbers(tower->network.activation, tower->prior.activation, tower->prior_scale);
  }
  if (start)
    add(start->weights, start->priors);
  return key.bits();
}

} // namespace UQDeepONet
