#include <uqdeeponet/surrogate/kernels/cpu_executor.h>
#include <uqdeeponet/surrogate/model/forward.h>

#include <algorithm>

namespace UQDeepONet {

void glorot_initialize(const NetworkShape &shape, RandomKey key, Span<float> parameters) {
  std::ranges::fill(parameters, 0.F);
  for (int layer = 0; layer < shape.n_layers(); ++layer) {
    const double deviation = std::sqrt(2.0 / (shape.sizes[layer] + shape.sizes[layer + 1]));
    const int end = shape.biases_offset(layer);
    for (int i = shape.weights_offset(layer); i < end; ++i)
      parameters[i] = static_cast<float>(deviation * key[i].normal());
  }
}

Matrix<float> Towers::evaluate(std::size_t member, MatrixView<const float> inputs) const {
  CpuExecutor executor;
  const int n_rows = static_cast<int>(inputs.n_rows);
  TowerEvaluator tower(executor, shape, shared_batch(weights.view().rows(member, 1)),
                       shared_batch(priors.view().rows(member, 1)), std::min(n_rows, 256));
  Matrix<float> outputs(n_rows, shape.n_outputs());
  tower.evaluate(executor, shared_batch(inputs), shared_batch(outputs.view()));
  return outputs;
}

} // namespace UQDeepONet
