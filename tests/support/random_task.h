#pragma once

#include <uqdeeponet/tests/support/problems.h>

namespace UQDeepONet {

struct Shape {
  bool learned_trunk = true;
  bool aligned = true;
  Sampler sampler = Sampler::pairs;
  Loss loss = Loss::squared;
  Activation activation = Activation::silu;
  int n_points = 9;
  std::vector<int> hidden = {7, 19};
};

/// Random data with two components, and odd sizes throughout.
inline Task random_task(const Shape &shape) {
  constexpr std::size_t n_functions = 12;
  const auto data = std::make_shared<TrainingData>();
  data->branch_inputs = random_matrix<float>(n_functions, 5, 1);
  data->n_training = data->first_validation = 10;
  data->aligned = shape.aligned;
  data->output_offsets = {0, 3, shape.learned_trunk ? 6 : 8};
  data->targets =
      random_matrix<float>(n_functions, shape.learned_trunk ? 2 * shape.n_points : 8, 2);
  data->error_weights = random_matrix<float>(n_functions, 2, 3);
  const auto tower = [&](int n_inputs) {
    NetworkShape network{{n_inputs}, shape.activation};
    network.sizes.insert(network.sizes.end(), shape.hidden.begin(), shape.hidden.end());
    network.sizes.push_back(data->output_offsets.back());
    return TowerShape{network, {{n_inputs, 4, network.sizes.back()}, shape.activation}, 0.7F};
  };

  Task task;
  task.branch = tower(5);
  if (shape.learned_trunk) {
    data->trunk_inputs =
        random_matrix<float>((shape.aligned ? 1 : n_functions) * shape.n_points, 2, 4);
    task.trunk = tower(2);
  }
  task.data = data;
  task.sampler = shape.sampler;
  task.loss = shape.loss;
  task.n_batch_functions = 6;
  task.n_batch_points = 4;
  task.n_steps = 20;
  return task;
}

/// A POD trunk with SOAP that validates on its training functions, for 10 * `length` steps.
inline Task make_soap_task(const std::vector<int> &hidden, int length) {
  Task task = random_task({false, true, Sampler::pairs, Loss::norm, Activation::silu, 9, hidden});
  const auto data = std::make_shared<TrainingData>(*task.data);
  constexpr int n_functions = 200;
  data->branch_inputs = random_matrix<float>(n_functions, 5, 1);
  data->targets = Matrix<float>(n_functions, 8);
  for (int i = 0; i < n_functions; ++i)
    for (int j = 0; j < 8; ++j)
      data->targets(i, j) = std::sin(data->branch_inputs(i, j % 5) + static_cast<float>(j));
  data->error_weights = random_matrix<float>(n_functions, 2, 3);
  data->n_training = n_functions;
  data->first_validation = n_functions - 70;
  task.data = data;
  task.optimizer = Optimizer::soap;
  task.rate = {.peak = 0.01, .cosine = true};
  task.n_batch_functions = 70;
  task.n_steps = 10 * length;
  return task;
}

/// Random data for the paper's networks.
inline Task make_paper_task(int n_inputs, int batch_size, int n_functions = 40, int n_points = 50) {
  const auto data = std::make_shared<TrainingData>();
  data->branch_inputs = random_matrix<float>(n_functions, n_inputs, 1);
  data->trunk_inputs = random_matrix<float>(n_points, 2, 2);
  data->targets = random_matrix<float>(n_functions, n_points, 3);
  data->error_weights = random_matrix<float>(n_functions, 1, 4);
  data->n_training = n_functions;
  data->first_validation = n_functions * 9 / 10;
  data->output_offsets = {0, 128};
  const auto make_tower = [](int size) {
    const NetworkShape network{{size, 128, 128, 128}, Activation::relu};
    return TowerShape{network, network};
  };

  Task task;
  task.data = data;
  task.branch = make_tower(n_inputs);
  task.trunk = make_tower(2);
  task.n_batch_functions = batch_size;
  task.allow_tf32 = true;
  return task;
}

} // namespace UQDeepONet
