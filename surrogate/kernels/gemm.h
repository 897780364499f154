#pragma once

// The arguments of the executors' grouped operations.

#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/kernels/batch.h>

#include <array>
#include <span>

namespace UQDeepONet {

/// c = op(a) op(b) + beta c, for each member. c must not overlap a or b.
template <class T>
struct GemmArguments {
  RowLoader<T> a;
  Batch<const T> b;
  Batch<T> c;
  Transpose transpose = Transpose::none;
  T beta = 0;

  UQDEEPONET_HOST_DEVICE int get_inner_size() const {
    return transpose == Transpose::left ? a.table.n_rows : a.table.n_columns;
  }
};

/// The store functor that changes nothing. It documents the interface: an element of c becomes
/// `store(member, row, column, value, previous, store.load(member, row, column))`.
///
/// `load` does all the functor's reads, so that a GPU can issue those of several elements before
/// the first write. `previous` is the element's old value if `reads_result` is set.
struct IdentityStore {
  static constexpr bool reads_result = false;

  UQDEEPONET_HOST_DEVICE static int load(int /*member*/, int /*row*/, int /*column*/) { return 0; }

  template <class T>
  UQDEEPONET_HOST_DEVICE T operator()(int /*member*/, int /*row*/, int /*column*/, T value,
                                      T /*previous*/, int /*loaded*/) const {
    return value;
  }
};

/// One product of a group, with its fused epilogue. The products of a group are independent.
template <class T, class Store = IdentityStore>
struct Gemm {
  GemmArguments<T> arguments;
  Store store = {};
  /// Lets a plain product join a group that has a store functor.
  bool uses_store = !std::same_as<Store, IdentityStore>;

  /// What the epilogue reads for one element.
  struct Operands {
    T previous;
    decltype(store.load(0, 0, 0)) loaded;
  };

  /// For the rows first_row, first_row + row_step, ...; those beyond c repeat its last one.
  template <std::size_t count>
  UQDEEPONET_HOST_DEVICE void load_operands(int member, int first_row, int row_step, int column,
                                            std::array<Operands, count> &operands) const {
    const auto get_row = [&](int i) {
      return std::min(first_row + i * row_step, arguments.c.n_rows - 1);
    };
    if (arguments.beta != 0 || (Store::reads_result && uses_store)) {
      for (int i = 0; i < int{count}; ++i)
        operands[i].previous = arguments.c(member, get_row(i), column);
    }
    if (uses_store) {
      for (int i = 0; i < int{count}; ++i)
        operands[i].loaded = store.load(member, get_row(i), column);
    }
  }

  UQDEEPONET_HOST_DEVICE void store_result(int member, int row, int column, T sum,
                                           const Operands &operands) const {
    const T value = arguments.beta != 0 ? sum + arguments.beta * operands.previous : sum;
    arguments.c(member, row, column) =
        uses_store ? store(member, row, column, value, operands.previous, operands.loaded) : value;
  }
};

/// `result` receives the rows of the square `matrix`, each made orthonormal to those before it, up
/// to sign. `matrix` may be overwritten.
struct QrArguments {
  static constexpr int max_size = 160;

  Batch<float> matrix;
  Batch<float> result;
};

/// The problems of one launch, which travel as kernel parameters.
template <class Problem>
struct LaunchGroup {
  /// Enough for SOAP on two networks of five layers.
  static constexpr int capacity = std::same_as<Problem, Gemm<float>> ? 30 : 20;

  std::array<Problem, capacity> problems;
  int size = 0;
};

/// Calls `launch(group)` for as few launch groups as hold the problems.
template <class Problem, class Launch>
void for_each_launch_group(const std::vector<Problem> &problems, const Launch &launch) {
  for (std::size_t first = 0; first < problems.size(); first += LaunchGroup<Problem>::capacity) {
    LaunchGroup<Problem> group;
    group.size = std::min(to_int(problems.size() - first), int{group.capacity});
    std::copy_n(&problems[first], group.size, group.problems.begin());
    launch(group);
  }
}

} // namespace UQDeepONet
