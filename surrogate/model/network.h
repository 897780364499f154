#pragma once

#include <uqdeeponet/surrogate/base/matrix.h>
#include <uqdeeponet/surrogate/base/random.h>
#include <uqdeeponet/surrogate/kernels/activation.h>

namespace UQDeepONet {

/// A multi-layer perceptron whose last layer is linear. Its parameters lie layer by layer: the
/// weights (inputs x outputs), then the biases.
struct NetworkShape {
  std::vector<int> sizes;
  Activation activation = Activation::relu;

  bool operator==(const NetworkShape &) const = default;

  bool empty() const { return sizes.empty(); }
  int n_layers() const { return empty() ? 0 : static_cast<int>(sizes.size()) - 1; }
  int n_parameters() const { return weights_offset(n_layers()); }

  int weights_offset(int layer) const {
    int offset = 0;
    for (int l = 0; l < layer; ++l)
      offset += (sizes[l] + 1) * sizes[l + 1];
    return offset;
  }
  int biases_offset(int layer) const { return weights_offset(layer + 1) - sizes[layer + 1]; }

  /// One layer's weights, with its biases as one more row.
  MatrixView<const float> layer(Span<const float> parameters, int index) const {
    const auto n_outputs = static_cast<std::size_t>(sizes[index + 1]);
    return {&parameters[weights_offset(index)], static_cast<std::size_t>(sizes[index]) + 1,
            n_outputs, n_outputs};
  }
};

/// Normal weights of variance 2 / (inputs + outputs), and zero biases.
void glorot_initialize(const NetworkShape &shape, RandomKey key, Span<float> parameters);

/// A trainable network plus `prior_scale` times a frozen one: a branch or a trunk.
struct TowerShape {
  NetworkShape network;
  NetworkShape prior;
  float prior_scale = 1;

  bool empty() const { return network.empty(); }
  int n_outputs() const { return network.sizes.back(); }
};

/// The branches, or the trunks, of all members: one row of parameters each.
struct Towers {
  TowerShape shape;
  Matrix<float> weights;
  Matrix<float> priors;

  /// One member's outputs for each row of `inputs`, on the calling thread.
  Matrix<float> evaluate(std::size_t member, MatrixView<const float> inputs) const;
};

} // namespace UQDeepONet
