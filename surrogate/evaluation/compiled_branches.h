#pragma once

#include <uqdeeponet/surrogate/model/model.h>

namespace UQDeepONet {

/// All members' branches and priors, with the change to the output basis folded into their last
/// layers. A member's coefficients list the components one after another, each padded.
class CompiledBranches {
public:
  explicit CompiledBranches(const Model &model);

  /// The length of one member's coefficients.
  std::size_t width() const { return starts.back(); }
  std::size_t start(std::size_t component) const { return starts[component]; }

  /// For each row of features: the mean's coefficients, and in one row of `deviations` each
  /// member's difference from them.
  void evaluate(MatrixView<const float> features, MatrixView<float> means,
                MatrixView<float> deviations) const;

private:
  struct Layer {
    /// The weights, with the biases as one more row.
    Matrix<float> values;

    MatrixView<const float> weights() const { return values.view().rows(0, values.n_rows() - 1); }
    MatrixView<const float> biases() const {
      return {values.row(values.n_rows() - 1).data(), 1, 0, 0};
    }
  };
  using Network = std::vector<Layer>;

  static Network compile(const NetworkShape &shape, Span<const float> parameters,
                         MatrixView<const double> readout);
  void run(const Network &network, MatrixView<const float> input, MatrixView<float> output,
           bool add) const;

  Activation activation;
  std::vector<std::size_t> starts = {0};
  std::vector<Network> networks;
  std::vector<Network> priors;
  /// The linear term as a network of one layer; empty with a learned trunk.
  Network linear;
};

} // namespace UQDeepONet
