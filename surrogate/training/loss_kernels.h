#pragma once

// Kernels for Executor::for_each_row. Each adds the loss of one function of the batch to `losses`,
// and replaces its predictions by the derivatives of the batch's mean loss.

#include <uqdeeponet/surrogate/kernels/batch.h>

namespace UQDeepONet {

/// What the kernels share.
template <class T>
struct LossTerms {
  /// How many rows ahead a sequential executor prefetches targets.
  static constexpr int prefetch_distance = 6;

  struct Term {
    T loss;
    /// The derivative of the batch's mean loss by an error is this times the error.
    T factor;
  };

  /// For one component of a function, from the sum of its squared errors.
  UQDEEPONET_HOST_DEVICE Term get_term(int m, int function, int component, T squares) const {
    const T weight = error_weights(m, function, component);
    const T scale = weight * weight * per_error;
    // The tiny term keeps the derivative of an exact fit finite.
    const T value = is_squared ? scale * squares : std::sqrt(scale * squares + T(1e-20));
    return {per_component * value, per_function * scale * (is_squared ? T(2) : 1 / value)};
  }

  /// Records the loss of row `i`, and returns its Term::factor.
  template <class Lanes>
  UQDEEPONET_HOST_DEVICE T add_loss(int m, int i, int component, T squares,
                                    const Lanes &lanes) const {
    const Term term = get_term(m, functions(m, i), component, squares);
    lanes.run_once([&] { losses(m, i) += term.loss; });
    return term.factor;
  }

  /// The target of one function and component at a row of the trunk's inputs.
  UQDEEPONET_HOST_DEVICE float get_target(int m, int function, int component, int trunk_row) const {
    return *get_target_address(m, function, component, trunk_row);
  }
  UQDEEPONET_HOST_DEVICE const float *get_target_address(int m, int function, int component,
                                                         int trunk_row) const {
    return &targets(m, function,
                    component * n_all_points + trunk_row -
                        (is_aligned ? 0 : function * n_all_points));
  }

  UQDEEPONET_HOST_DEVICE int n_components() const { return error_weights.n_columns; }
  UQDEEPONET_HOST_DEVICE int get_prefetch_row(int i) const {
    return std::min(i + prefetch_distance, functions.n_columns - 1);
  }

  Batch<const float> targets;
  Batch<const float> error_weights;
  /// TrainingData::output_offsets.
  const int *output_offsets;
  /// The batch's functions.
  Batch<int> functions;
  Batch<T> losses;
  int n_all_points;
  bool is_aligned;
  bool is_squared;
  T per_error;
  T per_component;
  T per_function;
};

/// For a POD trunk, where the branch's outputs are compared with coefficients.
template <class T>
struct CoefficientLossKernel {
  template <class Lanes>
  UQDEEPONET_HOST_DEVICE void operator()(int m, int i, const Lanes &lanes) const {
    lanes.prefetch(&terms.targets(m, terms.functions(m, terms.get_prefetch_row(i)), 0),
                   outputs.n_columns);
    for (int c = 0; c < terms.n_components(); ++c) {
      const int first = terms.output_offsets[c];
      const int count = terms.output_offsets[c + 1] - first;
      T *const values = &outputs(m, i, first);
      const float *const exact = &terms.targets(m, terms.functions(m, i), first);
      const T squares = lanes.template sum<T>(
          count, [=](int k) { return (values[k] - exact[k]) * (values[k] - exact[k]); });
      const T factor = terms.add_loss(m, i, c, squares, lanes);
      lanes.for_each(count, [=](int k) { values[k] = factor * (values[k] - exact[k]); });
    }
  }

  LossTerms<T> terms;
  Batch<T> outputs;
};

/// For points that all functions of the batch share. `predictions` has each component's in turn.
template <class T>
struct SharedPointsLossKernel {
  template <class Lanes>
  UQDEEPONET_HOST_DEVICE void operator()(int m, int i, const Lanes &lanes) const {
    const int count = trunk_rows.n_columns;
    const int *const points = &trunk_rows(m, 0);
    for (int c = 0; c < terms.n_components(); ++c) {
      T *const errors = &predictions(m, i, c * count);
      const float *const exact = terms.get_target_address(m, terms.functions(m, i), c, 0);
      lanes.for_each(count, [=](int q) { errors[q] -= exact[points[q]]; });
      const T squares = lanes.template sum<T>(count, [=](int q) { return errors[q] * errors[q]; });
      const T factor = terms.add_loss(m, i, c, squares, lanes);
      lanes.for_each(count, [=](int q) { errors[q] *= factor; });
    }
  }

  LossTerms<T> terms;
  Batch<const int> trunk_rows;
  Batch<T> predictions;
};

/// For functions with points of their own: row i * n_points + q of `trunk` belongs to function i.
/// It contracts the towers too, and overwrites `trunk` with its derivative.
template <class T>
struct OwnPointsLossKernel {
  template <class Lanes>
  UQDEEPONET_HOST_DEVICE void operator()(int m, int i, const Lanes &lanes) const {
    const int n_points = errors.n_columns;
    const bool is_merged = branch_rows != nullptr;
    const int row = is_merged ? branch_rows[i] : i;
    const int ahead = terms.get_prefetch_row(i);
    for (int c = 0; c < terms.n_components(); ++c) {
      const int first = terms.output_offsets[c];
      const int count = terms.output_offsets[c + 1] - first;
      const T *const b = &branch(m, row, first);
      T squares = 0;
      for (int q = 0; q < n_points; ++q) {
        lanes.prefetch(terms.get_target_address(m, terms.functions(m, ahead), c,
                                                trunk_rows(m, ahead * n_points + q)),
                       1);
        const T *const t = &trunk(m, i * n_points + q, first);
        const T error = lanes.template sum<T>(count, [=](int k) {
          return b[k] * t[k];
        }) - terms.get_target(m, terms.functions(m, i), c, trunk_rows(m, i * n_points + q));
        errors(m, i, q) = error; // the same value from every lane
        squares += error * error;
      }

      const T factor = terms.add_loss(m, i, c, squares, lanes);
      T *const by_b = &branch_derivative(m, row, first);
      for (int q = 0; q < n_points; ++q) {
        T *const t = &trunk(m, i * n_points + q, first);
        const T by_error = factor * errors(m, i, q);
        const bool accumulates = is_merged || q > 0;
        lanes.for_each(count, [=](int k) {
          const T branch_value = b[k];
          const T previous = by_b[k];
          by_b[k] = (accumulates ? previous : T(0)) + by_error * t[k];
          t[k] = by_error * branch_value;
        });
      }
    }
  }

  LossTerms<T> terms;
  Batch<const int> trunk_rows;
  /// If not null, the branch's row for each function; `branch_derivative` then starts at zero.
  const int *branch_rows;
  Batch<const T> branch;
  /// May be `branch` if each function has one point and a row of its own.
  Batch<T> branch_derivative;
  Batch<T> trunk;
  Batch<T> errors;
};

} // namespace UQDeepONet
