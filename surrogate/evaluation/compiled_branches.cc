#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/base/vectorized.h>
#include <uqdeeponet/surrogate/evaluation/compiled_branches.h>
#include <uqdeeponet/surrogate/kernels/scratch.h>
#include <uqdeeponet/surrogate/kernels/small_product.h>

namespace UQDeepONet {

CompiledBranches::CompiledBranches(const Model &model)
    : activation(model.branch.shape.network.activation), networks(model.n_members()),
      priors(model.n_members()) {
  for (const Component &part : model.components)
    starts.push_back(starts.back() + round_up(part.basis.n_modes(), column_padding));

  const TowerShape &shape = model.branch.shape;
  parallel_for("compile branches", model.n_members(), [&](std::size_t m) {
    Matrix<double> readout(shape.n_outputs(), width());
    for (std::size_t c = 0; c < model.components.size(); ++c) {
      const Component &part = model.components[c];
      assign(readout.view()
                 .rows(part.first_output, part.n_outputs)
                 .columns(starts[c], width() - starts[c]),
             model.readout(c, m).view());
    }
    networks[m] = compile(shape.network, model.branch.weights.row(m), readout);
    scale(Span<double>(readout), shape.prior_scale);
    priors[m] = compile(shape.prior, model.branch.priors.row(m), readout);
  });

  if (model.has_learned_trunk())
    return;
  linear.push_back({Matrix<float>(model.input.n_features() + 1, width())});
  for (std::size_t c = 0; c < model.components.size(); ++c)
    assign(linear[0].values.view().columns(starts[c], width() - starts[c]),
           model.components[c].linear.view());
}

CompiledBranches::Network CompiledBranches::compile(const NetworkShape &shape,
                                                    Span<const float> parameters,
                                                    MatrixView<const double> readout) {
  Network network;
  for (int l = 0; l < shape.n_layers(); ++l) {
    const MatrixView<const float> layer = shape.layer(parameters, l);
    network.push_back({l + 1 < shape.n_layers()
                           ? padded(layer)
                           : padded(product(Matrix<double>(layer), readout).view())});
  }
  return network;
}

void CompiledBranches::run(const Network &network, MatrixView<const float> input,
                           MatrixView<float> output, bool add) const {
  thread_local std::array<Scratch, 2> hidden;
  for (std::size_t l = 0; l + 1 < network.size(); ++l) {
    const MatrixView<const float> weights = network[l].weights();
    const MatrixView<float> z = hidden[l % 2].matrix(input.n_rows, weights.n_columns);
    small_product(input.columns(0, weights.n_rows), weights, z, network[l].biases());
    const auto n = static_cast<int>(z.n_rows * z.n_columns);
    if (activation == Activation::relu)
      host_for_each(1, n, [z](int, int i) { z.data[i] = relu(z.data[i]); });
    else
      host_for_each(1, n, [z](int, int i) { z.data[i] = silu(z.data[i]); });
    input = z;
  }

  const MatrixView<const float> weights = network.back().weights();
  const MatrixView<const float> biases = network.back().biases();
  if (add)
    host_for_each(output.n_rows, output.n_columns,
                  [=](std::size_t i, std::size_t k) { output(i, k) += biases(0, k); });
  small_product(input.columns(0, weights.n_rows), weights, output, add ? output : biases);
}

void CompiledBranches::evaluate(MatrixView<const float> features, MatrixView<float> means,
                                MatrixView<float> deviations) const {
  const float share = 1.F / static_cast<float>(networks.size());
  host_for_each(means.n_rows, width(), [=](std::size_t i, std::size_t k) { means(i, k) = 0; });
  for (std::size_t m = 0; m < networks.size(); ++m) {
    const MatrixView<float> member = deviations.columns(m * width(), width());
    run(networks[m], features, member, false);
    run(priors[m], features, member, true);
    host_for_each(means.n_rows, width(),
                  [=](std::size_t i, std::size_t k) { means(i, k) += share * member(i, k); });
  }
  for (std::size_t m = 0; m < networks.size(); ++m) {
    const MatrixView<float> member = deviations.columns(m * width(), width());
    host_for_each(means.n_rows, width(),
                  [=](std::size_t i, std::size_t k) { member(i, k) -= means(i, k); });
  }
  if (!linear.empty())
    run(linear, features, means, true);
}

} // namespace UQDeepONet
