#pragma once

#include <uqdeeponet/surrogate/kernels/batch.h>
#include <uqdeeponet/surrogate/training/task.h>

namespace UQDeepONet {

/// The functions and points of one batch, as pure functions of the member and the row.
class BatchSampler {
public:
  /// `indices` holds each member's index in its ensemble.
  static BatchSampler make_training(const Task &task, Batch<const int> indices, int step) {
    BatchSampler sampler(task, indices);
    const RandomKey key = RandomKey(task.seed, Stream::batches)[0][step];
    sampler.function_key = key[0];
    sampler.point_key = key[1];
    sampler.n_functions = task.data->n_training;
    return sampler;
  }

  /// The same for every member and at every check. Batches wrap around the validation functions.
  static BatchSampler make_validation(const Task &task, Batch<const int> indices, int index) {
    BatchSampler sampler(task, indices);
    sampler.point_key = RandomKey(task.seed, Stream::batches)[1][index];
    sampler.first_function = task.data->first_validation;
    sampler.n_functions = task.data->n_validation();
    sampler.validation_start = index * task.n_batch_functions;
    return sampler;
  }

  UQDEEPONET_HOST_DEVICE int get_function(int member, int row) const {
    return validation_start >= 0 ? first_function + (validation_start + row) % n_functions
                                 : function_key[member_indices(member, 0)][row].below(n_functions);
  }

  /// The row of the trunk's inputs for a row of the trunk's batch.
  UQDEEPONET_HOST_DEVICE int get_trunk_row(int member, int row) const {
    const int stream = validation_start >= 0 || is_hierarchical ? 0 : member_indices(member, 0);
    const int point =
        point_key[stream][is_hierarchical ? row % points_per_function : row].below(n_points);
    return is_aligned ? point : get_function(member, row / points_per_function) * n_points + point;
  }

private:
  BatchSampler(const Task &task, Batch<const int> indices)
      : member_indices(indices), n_points(task.data->n_points()),
        points_per_function(task.n_points_per_function()), is_aligned(task.data->aligned),
        is_hierarchical(task.sampler == Sampler::hierarchical) {}

  Batch<const int> member_indices;
  RandomKey function_key;
  RandomKey point_key;
  int first_function = 0;
  int n_functions = 0;
  /// Negative for a training batch.
  int validation_start = -1;
  int n_points;
  int points_per_function;
  bool is_aligned;
  bool is_hierarchical;
};

} // namespace UQDeepONet
