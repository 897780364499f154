#pragma once

// Adam with decoupled weight decay, as the store functor of the gradient's products.

#include <uqdeeponet/surrogate/training/member_group.h>
#include <uqdeeponet/surrogate/training/tower_pass.h>

namespace UQDeepONet {

/// The constants of one step, with the bias corrections folded into `step_size` and `epsilon`.
struct AdamRule {
  /// Advances the moments, and returns the change of the parameter.
  UQDEEPONET_HOST_DEVICE float advance(float gradient, float &first, float &second) const {
    first = beta1 * first + (1 - beta1) * gradient;
    second = beta2 * second + (1 - beta2) * gradient * gradient;
    return -step_size * first / (std::sqrt(second) + epsilon);
  }

  float beta1 = 0;
  float beta2 = 0;
  float step_size = 0;
  float epsilon = 0;
};

/// The store functor weight = (1 - rate * weight decay) * weight + change.
struct MoveWeightsStore {
  static constexpr bool reads_result = true;

  UQDEEPONET_HOST_DEVICE float load(int m, int /*row*/, int /*column*/) const {
    return weight_decays[m * stride];
  }
  UQDEEPONET_HOST_DEVICE float operator()(int, int, int, float change, float weight,
                                          float weight_decay) const {
    return (1 - rate * weight_decay) * weight + change;
  }

  const float *weight_decays = nullptr;
  int stride = 0;
  float rate = 0;
};

/// Takes a gradient. The result is the moved weight if `moves_weights`, and otherwise its change.
template <bool moves_weights>
struct AdamStore {
  static constexpr bool reads_result = moves_weights;

  struct Loaded {
    float first;
    float second;
    float weight_decay;
  };

  UQDEEPONET_HOST_DEVICE Loaded load(int m, int i, int j) const {
    return {first_moment(m, i, j), second_moment(m, i, j), moves_weights ? move.load(m, i, j) : 0};
  }
  UQDEEPONET_HOST_DEVICE float operator()(int m, int i, int j, float gradient, float weight,
                                          const Loaded &loaded) const {
    float first = loaded.first;
    float second = loaded.second;
    const float change = rule.advance(gradient, first, second);
    first_moment(m, i, j) = first;
    second_moment(m, i, j) = second;
    return moves_weights ? move(m, i, j, change, weight, loaded.weight_decay) : change;
  }

  Batch<float> first_moment;
  Batch<float> second_moment;
  AdamRule rule;
  MoveWeightsStore move;
};

class Adam {
public:
  template <class Executor>
  Adam(Executor &executor, MemberGroup group, Batch<float> parameters)
      : weights(parameters), first_moment(executor.template allocate<float>(1, weights.n_columns)),
        second_moment(executor.template allocate<float>(1, weights.n_columns)),
        task(*group[0].task) {
    const Batch<float> decays = upload_members<float>(
        executor, group, 1, 1, [](const GroupMember &member, Span<float> decay) {
          decay[0] = static_cast<float>(member.task->weight_decay);
        });
    move = {decays.data, static_cast<int>(decays.member_stride)};
  }

  /// Sets `rule` and `move`.
  void begin_step(int step) {
    const bool in_soap = task.optimizer == Optimizer::soap;
    const float beta1 = in_soap ? 0.95F : 0.9F;
    const float beta2 = in_soap ? 0.99F : 0.999F;
    const double rate = task.rate.at(step, task.n_steps);
    const double correction = std::sqrt(1 - std::pow(beta2, step + 1));
    rule = {beta1, beta2, static_cast<float>(rate * correction / (1 - std::pow(beta1, step + 1))),
            static_cast<float>((in_soap ? 1e-12 : 1e-8) * correction)};
    move.rate = static_cast<float>(rate);
  }

  template <bool moves_weights>
  AdamStore<moves_weights> get_store(const GradientProduct<float> &product) const {
    return {product.get_block(first_moment), product.get_block(second_moment), rule, move};
  }

  /// The product that moves its own weights, so that the gradient is never stored.
  Gemm<float, AdamStore<true>> get_update(const GradientProduct<float> &product) const {
    return {product.get_arguments(product.get_block(weights)), get_store<true>(product)};
  }

  template <class Executor>
  void update(Executor &executor, const std::vector<GradientProduct<float>> &products) const {
    std::vector<Gemm<float, AdamStore<true>>> group;
    group.reserve(products.size());
    for (const GradientProduct<float> &product : products)
      group.push_back(get_update(product));
    executor.multiply("gradient and Adam", group);
  }

  Batch<float> weights;
  Batch<float> first_moment;
  Batch<float> second_moment;
  AdamRule rule;
  MoveWeightsStore move;

private:
  const Task &task;
};

} // namespace UQDeepONet
