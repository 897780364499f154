#pragma once

#include <uqdeeponet/surrogate/training/objective.h>

#include <numeric>

namespace UQDeepONet {

/// See loss_and_gradient().
template <class T, class Executor>
Matrix<T> compute_loss_and_gradient(Executor &executor, MemberGroup group,
                                    MatrixView<const T> weights) {
  const std::size_t n = weights.n_columns;
  const Batch<T> parameters = executor.template allocate<T>(1, to_int(n));
  const Batch<T> gradient = executor.template allocate<T>(1, to_int(n));
  executor.upload(weights, parameters);
  Objective<T, Executor> objective(executor, group, parameters);
  objective.evaluate_loss(objective.get_training_sampler(0));
  objective.propagate_gradient([&](const std::vector<GradientProduct<T>> &products) {
    std::vector<Gemm<T>> gemms;
    gemms.reserve(products.size());
    for (const GradientProduct<T> &product : products)
      gemms.push_back({product.get_arguments(product.get_block(gradient))});
    executor.multiply("gradient", gemms);
  });

  Matrix<T> result(group.size(), n + 1);
  Matrix<T> losses(group.size(), objective.n_functions);
  executor.download(gradient, result.view().columns(0, n));
  executor.download(objective.terms.losses, losses.view());
  for (std::size_t m = 0; m < group.size(); ++m)
    result(m, n) = std::reduce(losses.row(m).begin(), losses.row(m).end()) /
                   static_cast<T>(losses.n_columns());
  return result;
}

} // namespace UQDeepONet
