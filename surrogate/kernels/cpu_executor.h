#pragma once

#include <uqdeeponet/surrogate/base/vectorized.h>
#include <uqdeeponet/surrogate/kernels/gemm.h>

#include <memory>

namespace UQDeepONet {

/// Runs the operations of one member on the calling thread, so that the member stays in that
/// core's cache. KokkosExecutor has the same interface, which is documented here.
class CpuExecutor {
public:
  /// Whether rows and products run one after another, on the host. Callers then order their work
  /// for cache reuse, and otherwise for few launches.
  static constexpr bool is_sequential = true;

  /// The threads that share one row in for_each_row. Index i always falls to the same thread.
  struct Lanes {
    /// Returns the sum of term(0), ..., term(count - 1) to all lanes.
    template <class T, class Term>
    T sum(int count, const Term &term) const {
      return sum_terms<T>(count, term);
    }

    template <class Kernel>
    void for_each(int count, const Kernel &kernel) const {
#pragma omp simd
      for (int i = 0; i < count; ++i)
        kernel(i);
    }

    template <class Kernel>
    void run_once(const Kernel &kernel) const {
      kernel();
    }

    /// A hint for values that a later row reads.
    template <class T>
    void prefetch(const T *values, int count) const {
      for (int i = 0; i < count; i += 64 / sizeof(T))
        __builtin_prefetch(values + i);
    }
  };

  static constexpr int n_members() { return 1; }

  /// Zeros for each member, which live as long as the executor. Rows may be padded.
  template <class T>
  Batch<T> allocate(int n_rows, int n_columns) {
    const auto matrix = std::make_shared<Matrix<T>>(n_rows, n_columns);
    storage.push_back(matrix);
    return shared_batch(matrix->view());
  }

  /// A host matrix, which must outlive the executor, as all members' read-only data.
  template <class T>
  Batch<const T> share(MatrixView<const T> matrix) {
    return shared_batch(matrix);
  }

  /// Fills the whole of a batch from allocate(). `from` has the members' rows one after another.
  template <class T>
  void upload(MatrixView<const T> from, Batch<T> to) {
    assign(to.of_member(0), from);
  }

  /// The reverse of upload().
  template <class T>
  void download(Batch<T> from, MatrixView<T> to) {
    assign(to, from.of_member(0));
  }

  /// The rows of `table` that `row_indices` names, as a factor of products. Here they are copied
  /// into `buffer`, which other executors do not need.
  template <class T>
  RowLoader<T> gather(Batch<const T> table, Batch<const int> row_indices, Batch<T> buffer) {
    const RowLoader<T> source(table, row_indices);
    for_each_gathering(source, [=](int i, int j) { buffer(0, i, j) = source(0, i)[j]; });
    return buffer.rows(0, row_indices.n_columns);
  }

  /// Computes a group of products, each followed by its store functor while its result is in cache.
  template <class T, class Store>
  void multiply(const char * /*label*/, const std::vector<Gemm<T, Store>> &group) {
    for (const Gemm<T, Store> &gemm : group) {
      if constexpr (!std::same_as<Store, IdentityStore>)
        if (gemm.uses_store) {
          multiply_and_store(gemm.arguments, gemm.store);
          continue;
        }
      multiply(gemm.arguments);
    }
  }

  /// One plain product at full precision, from a vendor's library. `gemm.a` must be dense.
  static void multiply(const GemmArguments<float> &gemm);
  static void multiply(const GemmArguments<double> &gemm);

  /// Calls `kernel(member, row, column)` everywhere, in any order.
  template <class Kernel>
  void for_each(const char * /*label*/, int n_rows, int n_columns, const Kernel &kernel) {
    host_for_each(n_rows, n_columns, [kernel](int row, int column) { kernel(0, row, column); });
  }

  /// Calls `kernel(member, row, lanes)` for each row.
  template <class Kernel>
  void for_each_row(const char * /*label*/, int n_rows, const Kernel &kernel) {
    vectorized([&](auto) {
      const Kernel local = kernel;
      for (int row = 0; row < n_rows; ++row)
        local(0, row, Lanes());
    });
  }

  static void orthonormalize(const std::vector<QrArguments> &group);

private:
  /// Calls `kernel(row, column)` for the shape of `source`, whose rows it prefetches steadily.
  template <class T, class Kernel>
  static void for_each_gathering(const RowLoader<T> &source, const Kernel &kernel) {
    constexpr int per_line = 64 / sizeof(T);
    vectorized([&](auto) {
      const Kernel local = kernel;
      const int height = source.table.n_rows;
      const int width = source.table.n_columns;
      const int lead = std::max(96 * per_line / (width + per_line), 2);
      for (int row = -lead; row < height; ++row) {
        if (row + lead < height)
          Lanes().prefetch(source(0, row + lead), width);
        if (row >= 0)
          Lanes().for_each(width, [&](int column) { local(row, column); });
      }
    });
  }

  template <class T, class Store>
  void multiply_and_store(GemmArguments<T> gemm, const Store &store) {
    const Batch<T> result = gemm.c;
    if constexpr (Store::reads_result) {
      auto &buffer = std::get<std::vector<T, AlignedAllocator<T>>>(product_buffers);
      buffer.resize(std::max(buffer.size(), std::size_t{1} * result.n_rows * result.n_columns));
      gemm.c = {buffer.data(), result.n_rows, result.n_columns, result.n_columns};
      if (gemm.beta != 0)
        assign(gemm.c.of_member(0), result.of_member(0));
    }
    multiply(gemm);

    const auto epilogue = [store, result, values = gemm.c](int i, int j) {
      T &element = result(0, i, j);
      element = store(0, i, j, Store::reads_result ? values(0, i, j) : element, element,
                      store.load(0, i, j));
    };
    if constexpr (requires { store.gathered_rows; })
      for_each_gathering(store.gathered_rows, epilogue);
    else
      host_for_each(result.n_rows, result.n_columns, epilogue);
  }

  std::vector<std::shared_ptr<void>> storage;
  std::tuple<std::vector<float, AlignedAllocator<float>>,
             std::vector<double, AlignedAllocator<double>>>
      product_buffers;
};

} // namespace UQDeepONet
