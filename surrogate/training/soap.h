#pragma once

#include <uqdeeponet/surrogate/training/adam.h>

#include <map>

namespace UQDeepONet {

/// Adam in the eigenbases of each weight gradient's two Gram matrices (Vyas et al., 2024,
/// arXiv:2409.11321). Biases, and weights without a rotated side, get plain Adam.
///
/// Each stage is one grouped product over all the layers that update() receives.
template <class Executor>
class Soap {
public:
  Soap(Executor &group_executor, const Task &task) : executor(group_executor) {
    const std::array shapes = {&task.branch.network, &task.trunk.network};
    int largest = QrArguments::max_size;
    for (const NetworkShape *shape : shapes)
      for (const int size : shape->sizes)
        largest = std::max(largest, size);
    // A sequential executor updates one layer at a time, so all layers share their buffers.
    std::vector<Batch<float>> pool;
    for (int i = 0; Executor::is_sequential && i < 6; ++i)
      pool.push_back(executor.template allocate<float>(1, largest * QrArguments::max_size));
    const auto get_buffer = [&](int index, int n_rows, int n_columns) {
      return pool.empty() ? executor.template allocate<float>(n_rows, n_columns)
                          : pool[index].matrix_at(0, n_rows, n_columns);
    };
    // Larger sides stay unrotated: their cost grows with the cube of the size.
    const auto make_side = [&](int index, int n) {
      return n > QrArguments::max_size ? Side()
                                       : Side{executor.template allocate<float>(n, n),
                                              make_identity(n), get_buffer(index, n, n)};
    };

    int first_parameter = 0;
    for (const NetworkShape *shape : shapes) {
      for (int l = 0; l < shape->n_layers(); ++l) {
        const int n_in = shape->sizes[l];
        const int n_out = shape->sizes[l + 1];
        if (std::min(n_in, n_out) <= QrArguments::max_size)
          layers[first_parameter + shape->weights_offset(l)] = {
              make_side(0, n_in),         make_side(1, n_out),        get_buffer(2, n_in, n_out),
              get_buffer(3, n_in, n_out), get_buffer(4, n_in, n_out), get_buffer(5, n_in, n_out)};
      }
      first_parameter += shape->n_parameters();
    }
  }

  /// Appends all that one step hands to the next, beside Adam's moments.
  void append_state(std::vector<Batch<float>> &parts) const {
    for (const auto &[offset, layer] : layers)
      for (const Side *side : {&layer.left, &layer.right})
        if (side->rotates())
          parts.insert(parts.end(), {side->gram, side->basis});
  }

  void update(int step, const Adam &adam, const std::vector<GradientProduct<float>> &products) {
    std::vector<Gemm<float, AdamStore<true>>> gradients;
    std::vector<Update> updates;
    for (const GradientProduct<float> &product : products)
      if (const auto found = layers.find(product.offset); found == layers.end())
        gradients.push_back(adam.get_update(product));
      else {
        gradients.push_back({product.get_arguments(found->second.gradient), {}, false});
        updates.push_back(
            {found->second, product.get_block(adam.weights), adam.get_store<false>(product)});
      }
    executor.multiply("gradient", gradients);

    for (std::size_t i = 0; step % gram_period == 0 && i < updates.size(); ++i)
      queue_grams(updates[i].layer);
    // The bases start from nothing, so at first they are refreshed more often.
    const bool refreshes = step % (step < 20 ? 2 : step < 200 ? 10 : refresh_period) == 0;
    if (refreshes)
      refresh_bases(updates);

    std::vector<Gemm<float>> moments;
    std::vector<Gemm<float, AdamStore<false>>> changes;
    for (const auto &[layer, weights, store] : updates) {
      if (refreshes)
        moments.push_back(
            {rotate(layer, true, layer.change, layer.partial_moment, store.first_moment)});
      changes.push_back({rotate(layer, true, layer.gradient, layer.partial, layer.change), store});
    }
    run_queue();
    executor.multiply("rotate moments", moments);
    executor.multiply("rotate and Adam", changes);

    std::vector<Gemm<float, MoveWeightsStore>> moves;
    moves.reserve(updates.size());
    for (const auto &[layer, weights, store] : updates)
      moves.push_back({rotate(layer, false, layer.change, layer.partial, weights), adam.move});
    run_queue();
    executor.multiply("rotate and move", moves);
  }

  /// Public, because nvcc allows device lambdas in public functions alone.
  Batch<float> make_identity(int n) {
    const Batch<float> matrix = executor.template allocate<float>(n, n);
    executor.for_each(
        "identity", 1, n, UQDEEPONET_LAMBDA(int m, int, int i) { matrix(m, i, i) = 1; });
    return matrix;
  }

private:
  static constexpr int gram_period = 2;
  static constexpr int refresh_period = 80;
  static constexpr float gram_decay = 0.98F;

  /// A running Gram matrix and, as rows, its approximate eigenvectors.
  struct Side {
    Batch<float> gram;
    Batch<float> basis;
    /// A buffer for basis * gram.
    Batch<float> image;

    bool rotates() const { return gram.data != nullptr; }
  };

  struct Layer {
    Side left;
    Side right;
    // Buffers of the weights' shape.
    Batch<float> gradient;
    Batch<float> change;
    Batch<float> partial;
    Batch<float> partial_moment;
  };

  struct Update {
    Layer layer;
    Batch<float> weights;
    AdamStore<false> store;
  };

  /// For to = left from right^T `into` the bases, or to = left^T from right out of them. Returns
  /// the last product. If both sides rotate, it queues the first one, which writes `partial`.
  GemmArguments<float> rotate(const Layer &layer, bool into, Batch<float> from,
                              Batch<float> partial, Batch<float> to) {
    if (layer.left.rotates()) {
      const GemmArguments<float> left{layer.left.basis, from, layer.right.rotates() ? partial : to,
                                      into ? Transpose::none : Transpose::left};
      if (!layer.right.rotates())
        return left;
      queue.push_back({left});
      from = partial;
    }
    return {from, layer.right.basis, to, into ? Transpose::right : Transpose::none};
  }

  void queue_grams(const Layer &layer) {
    const Batch<float> &g = layer.gradient;
    if (layer.left.rotates())
      queue.push_back({{g, g, layer.left.gram, Transpose::right, gram_decay}});
    if (layer.right.rotates())
      queue.push_back({{g, g, layer.right.gram, Transpose::left, gram_decay}});
  }

  /// One step of subspace iteration. Leaves the first moments, unrotated, in `change`.
  void refresh_bases(const std::vector<Update> &updates) {
    std::vector<Gemm<float>> products;
    std::vector<QrArguments> factorizations;
    for (const auto &[layer, weights, store] : updates) {
      products.push_back({rotate(layer, false, store.first_moment, layer.partial, layer.change)});
      for (const Side *side : {&layer.left, &layer.right})
        if (side->rotates()) {
          products.push_back({{side->basis, side->gram, side->image}});
          factorizations.push_back({side->image, side->basis});
        }
    }
    run_queue();
    executor.multiply("power iteration", products);
    executor.orthonormalize(factorizations);
  }

  void run_queue() {
    executor.multiply("rotate", queue);
    queue.clear();
  }

  Executor &executor;
  /// By the offset of their weights.
  std::map<int, Layer> layers;
  /// Plain products that wait to share a launch.
  std::vector<Gemm<float>> queue;
};

} // namespace UQDeepONet
