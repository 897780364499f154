#pragma once

// The branch and the trunk in a training step, for any executor.

#include <uqdeeponet/surrogate/model/forward.h>

namespace UQDeepONet {

/// Priors are frozen, so their outputs are tabulated once if the inputs number at most this.
inline constexpr int max_tabulated_priors = 1 << 17;

/// The store functor of a tower's last layer: adds the bias and a row of the prior's outputs.
template <class T>
struct AddPriorStore {
  static constexpr bool reads_result = false;

  UQDEEPONET_HOST_DEVICE T load(int m, int i, int j) const {
    return biases(m, j) + gathered_rows(m, i)[j];
  }
  UQDEEPONET_HOST_DEVICE T operator()(int, int, int, T sum, T /*previous*/, T addend) const {
    return sum + addend;
  }

  Batch<const T> biases;
  /// CpuExecutor prefetches a member of this name.
  RowLoader<T> gathered_rows;
};

/// The store functor that takes a derivative through ReLU.
template <class T>
struct ReluBackwardStore {
  static constexpr bool reads_result = false;

  UQDEEPONET_HOST_DEVICE T load(int m, int i, int j) const { return values(m, i, j); }
  UQDEEPONET_HOST_DEVICE T operator()(int, int, int, T sum, T /*previous*/, T value) const {
    return value > 0 ? sum : T(0);
  }

  Batch<const T> values;
};

/// The store functor that takes a derivative through SiLU, whose slopes it overwrites.
struct SiluBackwardStore : IdentityStore {
  static constexpr bool reads_result = true;

  template <class T>
  UQDEEPONET_HOST_DEVICE T operator()(int, int, int, T sum, T slope, int /*loaded*/) const {
    return sum * slope;
  }
};

/// The gradient of one layer's weights or biases, as a product that is still to be computed.
template <class T>
struct GradientProduct {
  /// This gradient's block of an array that is laid out like the parameters.
  template <class U>
  Batch<U> get_block(Batch<U> parameters) const {
    return parameters.matrix_at(offset, transpose == Transpose::left ? a.table.n_columns : 1,
                                derivative.n_columns);
  }

  GemmArguments<T> get_arguments(Batch<T> result) const {
    return {a, derivative, result, transpose};
  }

  int offset;
  RowLoader<T> a;
  Batch<const T> derivative;
  Transpose transpose;
};

/// The buffers of one tower. Its batch consists of the rows of `inputs` that `row_indices` names.
template <class T>
struct TowerPass {
  /// The tower's parameters start at `offset` in `weights`.
  template <class Executor>
  TowerPass(Executor &executor, const TowerShape &shape, Batch<const T> all_inputs,
            Batch<const T> weights, int offset, Batch<const T> priors, int n_rows)
      : network(executor, shape.network, weights.columns(offset, shape.network.n_parameters()),
                n_rows, true),
        prior(executor, shape.prior, priors, n_rows, true), first_parameter(offset),
        inputs(all_inputs), is_tabulated(inputs.n_rows <= max_tabulated_priors),
        row_indices(executor.template allocate<int>(1, n_rows)),
        output(executor.template allocate<T>(n_rows, shape.n_outputs())), output_derivative(output),
        prior_outputs(
            executor.template allocate<T>(is_tabulated ? inputs.n_rows : n_rows, output.n_columns)),
        ones(executor.template allocate<T>(1, n_rows)) {
    if (Executor::is_sequential)
      gather_buffer = executor.template allocate<T>(n_rows, inputs.n_columns);
    derivatives = network.slopes;
    for (std::size_t l = derivatives.size(); l < network.values.size(); ++l)
      derivatives.push_back(executor.template allocate<T>(n_rows, network.values[l].n_columns));
    prepare(executor);
  }

  /// Public, because nvcc allows device lambdas in public functions alone.
  template <class Executor>
  void prepare(Executor &executor) {
    const Batch<T> one = ones;
    executor.for_each(
        "ones", 1, one.n_columns, UQDEEPONET_LAMBDA(int m, int, int j) { one(m, j) = 1; });

    for (int first = 0; is_tabulated && first < inputs.n_rows; first += prior.capacity) {
      prior.input = inputs.rows(first, std::min(prior.capacity, inputs.n_rows - first));
      run_hidden_layers<true, T>(executor, {&prior});
      executor.multiply("prior output", std::vector{prior.get_output_gemm(
                                            prior_outputs.rows(first, prior.n_rows()))});
    }
  }

  /// The derivative of the loss by a layer's outputs, before the activation.
  Batch<T> get_derivative(int layer) const {
    return (layer < to_int(derivatives.size()) ? derivatives[layer] : output_derivative)
        .rows(0, network.n_rows());
  }

  NetworkPass<T> network;
  NetworkPass<T> prior;
  int first_parameter;
  Batch<const T> inputs;
  bool is_tabulated;
  /// A batch may use fewer columns than were allocated.
  Batch<int> row_indices;
  Batch<T> output;
  /// The same memory as `output`, unless the loss needs both at once.
  Batch<T> output_derivative;
  Batch<T> prior_outputs;
  Batch<T> ones;
  Batch<T> gather_buffer;
  std::vector<Batch<T>> derivatives;
};

/// Sets the towers' outputs, with one grouped product per depth.
template <class T, class Executor>
void run_forward(Executor &executor, std::span<TowerPass<T> *const> towers) {
  std::vector<const NetworkPass<T> *> networks;
  std::vector<Gemm<T, OutputStore<T>>> prior_outputs;
  std::vector<Gemm<T, AddPriorStore<T>>> outputs;
  for (TowerPass<T> *tower : towers) {
    NetworkPass<T> &network = tower->network;
    network.input =
        executor.template gather<T>(tower->inputs, tower->row_indices, tower->gather_buffer);
    networks.push_back(&network);
    RowLoader<T> priors(tower->prior_outputs, tower->row_indices);
    if (!tower->is_tabulated) {
      tower->prior.input = network.input;
      networks.push_back(&tower->prior);
      prior_outputs.push_back(tower->prior.get_output_gemm(tower->prior_outputs));
      priors = tower->prior_outputs.rows(0, network.n_rows());
    }
    outputs.push_back({network.get_product(network.shape.n_layers() - 1, tower->output),
                       {network.get_output_biases(), priors}});
  }
  run_hidden_layers<true>(executor, networks);
  executor.multiply("prior output", prior_outputs);
  executor.multiply("last layer", outputs);
}

/// Propagates the towers' output derivatives to all layers, and passes the gradients' products to
/// `consume`: all at once, or in a sequential executor each layer's while its factors are in cache.
/// `consume` may change the parameters of those layers.
template <class T, class Executor, class Consume>
void run_backward(Executor &executor, std::span<TowerPass<T> *const> towers,
                  const Consume &consume) {
  int n_layers = 0;
  for (const TowerPass<T> *tower : towers)
    n_layers = std::max(n_layers, tower->network.shape.n_layers());

  std::vector<GradientProduct<T>> gradients;
  for (int layer = n_layers - 1; layer >= 0; --layer) {
    std::vector<Gemm<T, ReluBackwardStore<T>>> through_relu;
    std::vector<Gemm<T, SiluBackwardStore>> through_silu;
    for (const TowerPass<T> *tower : towers) {
      const NetworkPass<T> &network = tower->network;
      const NetworkShape &shape = network.shape;
      if (layer >= shape.n_layers())
        continue;
      const Batch<T> derivative = tower->get_derivative(layer);
      gradients.push_back({tower->first_parameter + shape.weights_offset(layer),
                           network.get_layer_input(layer), derivative, Transpose::left});
      gradients.push_back({tower->first_parameter + shape.biases_offset(layer),
                           tower->ones.columns(0, network.n_rows()), derivative, Transpose::none});
      if (layer == 0)
        continue;
      const GemmArguments<T> product{derivative,
                                     get_layer_weights(shape, network.parameters, layer),
                                     tower->get_derivative(layer - 1), Transpose::right};
      if (shape.activation == Activation::relu)
        through_relu.push_back({product, {network.values[layer - 1]}});
      else
        through_silu.push_back({product});
    }
    executor.multiply("backward layer", through_relu);
    executor.multiply("backward layer", through_silu);
    if (Executor::is_sequential || layer == 0) {
      consume(gradients);
      gradients.clear();
    }
  }
}

} // namespace UQDeepONet
