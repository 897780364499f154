#pragma once

// The forward pass, for any executor.

#include <uqdeeponet/surrogate/kernels/gemm.h>
#include <uqdeeponet/surrogate/model/network.h>

namespace UQDeepONet {

template <class T>
Batch<T> get_layer_weights(const NetworkShape &shape, Batch<T> parameters, int layer) {
  return parameters.matrix_at(shape.weights_offset(layer), shape.sizes[layer],
                              shape.sizes[layer + 1]);
}

template <class T>
Batch<T> get_layer_biases(const NetworkShape &shape, Batch<T> parameters, int layer) {
  return parameters.matrix_at(shape.biases_offset(layer), 1, shape.sizes[layer + 1]);
}

/// The store functor of a hidden layer: bias, activation and, if `saves_slopes`, its derivative.
template <class T, Activation activation, bool saves_slopes>
struct ActivationStore {
  static constexpr bool reads_result = false;

  UQDEEPONET_HOST_DEVICE T load(int m, int /*row*/, int j) const { return biases(m, j); }
  UQDEEPONET_HOST_DEVICE T operator()(int m, int i, int j, T sum, T /*previous*/, T bias) const {
    const T x = sum + bias;
    const T value = activation == Activation::relu ? relu(x) : silu(x);
    if constexpr (saves_slopes)
      slopes(m, i, j) = silu_slope(x);
    return value;
  }

  Batch<const T> biases;
  Batch<T> slopes;
};

/// The store functor of a last layer: scale * (sum + bias).
template <class T>
struct OutputStore {
  static constexpr bool reads_result = false;

  UQDEEPONET_HOST_DEVICE T load(int m, int /*row*/, int j) const { return biases(m, j); }
  UQDEEPONET_HOST_DEVICE T operator()(int, int, int, T sum, T /*previous*/, T bias) const {
    return scale * (sum + bias);
  }

  Batch<const T> biases;
  T scale = 1;
};

/// One network of each member, with buffers for the hidden layers of `capacity` rows.
template <class T>
struct NetworkPass {
  template <class Executor>
  NetworkPass(Executor &executor, NetworkShape network, Batch<const T> network_parameters,
              int n_rows, bool for_training = false)
      : shape(std::move(network)), parameters(network_parameters), capacity(n_rows) {
    for (int layer = 1; layer < shape.n_layers(); ++layer) {
      values.push_back(executor.template allocate<T>(n_rows, shape.sizes[layer]));
      if (for_training && shape.activation == Activation::silu)
        slopes.push_back(executor.template allocate<T>(n_rows, shape.sizes[layer]));
    }
  }

  int n_rows() const { return input.table.n_rows; }

  RowLoader<T> get_layer_input(int layer) const {
    return layer == 0 ? input : values[layer - 1].rows(0, n_rows());
  }

  GemmArguments<T> get_product(int layer, Batch<T> result, T beta = 0) const {
    return {get_layer_input(layer), get_layer_weights(shape, parameters, layer),
            result.rows(0, n_rows()), Transpose::none, beta};
  }

  Batch<const T> get_output_biases() const {
    return get_layer_biases(shape, parameters, shape.n_layers() - 1);
  }

  /// The last layer: output = scale * (network(input) + beta * output).
  Gemm<T, OutputStore<T>> get_output_gemm(Batch<T> output, T scale = 1, T beta = 0) const {
    return {get_product(shape.n_layers() - 1, output, beta), {get_output_biases(), scale}};
  }

  NetworkShape shape;
  Batch<const T> parameters;
  int capacity;
  /// The present rows, at most `capacity`.
  RowLoader<T> input;
  std::vector<Batch<T>> values;
  /// SiLU's derivative, in training. ReLU's follows from the values.
  std::vector<Batch<T>> slopes;
};

/// Evaluates one hidden layer of those networks that have this activation.
template <Activation activation, bool saves_slopes, class T, class Executor>
void run_hidden_layer(Executor &executor, const std::vector<const NetworkPass<T> *> &networks,
                      int layer) {
  std::vector<Gemm<T, ActivationStore<T, activation, saves_slopes>>> group;
  for (const NetworkPass<T> *network : networks)
    if (layer + 1 < network->shape.n_layers() && network->shape.activation == activation &&
        network->slopes.empty() != saves_slopes)
      group.push_back({network->get_product(layer, network->values[layer]),
                       {get_layer_biases(network->shape, network->parameters, layer),
                        saves_slopes ? network->slopes[layer] : Batch<T>()}});
  executor.multiply("hidden layer", group);
}

/// Evaluates all hidden layers, one grouped product per depth. `for_training` is the networks'.
template <bool for_training, class T, class Executor>
void run_hidden_layers(Executor &executor, const std::vector<const NetworkPass<T> *> &networks) {
  std::size_t n_hidden = 0;
  for (const NetworkPass<T> *network : networks)
    n_hidden = std::max(n_hidden, network->values.size());
  for (int layer = 0; layer < to_int(n_hidden); ++layer) {
    run_hidden_layer<Activation::relu, false>(executor, networks, layer);
    run_hidden_layer<Activation::silu, for_training>(executor, networks, layer);
  }
}

/// The branches, or the trunks, of an executor's members, for evaluation only.
class TowerEvaluator {
public:
  template <class Executor>
  TowerEvaluator(Executor &executor, const TowerShape &shape, Batch<const float> weights,
                 Batch<const float> priors, int capacity)
      : network(executor, shape.network, weights, capacity),
        prior(executor, shape.prior, priors, capacity), prior_scale(shape.prior_scale) {}

  /// output = network(input) + prior_scale * prior(input), for any number of rows.
  template <class Executor>
  void evaluate(Executor &executor, Batch<const float> input, Batch<float> output) {
    for (int first = 0; first < input.n_rows; first += network.capacity) {
      const int count = std::min(network.capacity, input.n_rows - first);
      network.input = prior.input = input.rows(first, count);
      run_hidden_layers<false, float>(executor, {&prior, &network});
      const Batch<float> rows = output.rows(first, count);
      executor.multiply("prior output", std::vector{prior.get_output_gemm(rows, prior_scale)});
      executor.multiply("network output", std::vector{network.get_output_gemm(rows, 1, 1)});
    }
  }

private:
  NetworkPass<float> network;
  NetworkPass<float> prior;
  float prior_scale;
};

} // namespace UQDeepONet
