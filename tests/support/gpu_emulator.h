#pragma once

// Runs the kernels of surrogate/kernels/gpu on the host, with one fiber for each thread.

#include <uqdeeponet/surrogate/kernels/gpu/grouped_gemm.h>
#include <uqdeeponet/surrogate/kernels/gpu/grouped_qr.h>

#include <functional>
#include <memory>

namespace UQDeepONet {

/// Calls `kernel(shared_memory)` on each thread of a grid. To expose missing synchronization,
/// shared memory starts as NaN, a warp runs alone up to the next barrier, and an asynchronous copy
/// arrives only when it is awaited. Throws on divergent collectives and bad shared addresses.
void emulate_grid(const gpu::LaunchShape &shape, int n_members, int block_size,
                  const std::function<void(void *)> &kernel);

/// An executor with the GPU's kernels, under emulation. See CpuExecutor for the interface.
class EmulatedExecutor {
public:
  static constexpr bool is_sequential = false;

  struct Lanes {
    template <class T>
    T sum(int count, const auto &term) const {
      T total = 0;
      for_each(count, [&](int i) { total += term(i); });
      return total;
    }
    void for_each(int count, const auto &kernel) const {
      for (int i = 0; i < count; ++i)
        kernel(i);
    }
    void run_once(const auto &kernel) const { kernel(); }
    void prefetch(const void * /*values*/, int /*count*/) const {}
  };

  explicit EmulatedExecutor(int n_members, bool tf32 = false)
      : group_size(n_members), allow_tf32(tf32) {}

  int n_members() const { return group_size; }
  const gpu::DeviceLimits &get_limits() const { return limits; }

  template <class T>
  Batch<T> allocate(int n_rows, int n_columns) {
    const auto stride = static_cast<std::ptrdiff_t>(round_up(n_columns, 4));
    const auto matrix = std::make_shared<Matrix<T>>(group_size * n_rows, stride);
    storage.push_back(matrix);
    return {matrix->data(), n_rows, n_columns, stride, n_rows * stride};
  }

  template <class T>
  Batch<const T> share(MatrixView<const T> matrix) {
    Batch<T> batch = allocate<T>(to_int(matrix.n_rows), to_int(matrix.n_columns));
    batch.member_stride = 0;
    upload(matrix, batch);
    return batch;
  }

  template <class T>
  void upload(MatrixView<const T> from, Batch<T> to) {
    assign(to.of_member(0), from);
  }
  template <class T>
  void download(Batch<T> from, MatrixView<T> to) {
    assign(to, from.of_member(0).rows(0, to.n_rows));
  }

  template <class T>
  RowLoader<T> gather(Batch<const T> table, Batch<const int> row_indices, Batch<T> /*buffer*/) {
    return {table, row_indices};
  }

  template <class Store>
  void multiply(const char *label, const std::vector<Gemm<float, Store>> &problems) {
    for_each_launch_group(problems, [&](const auto &group) {
      gpu::launch_grouped_gemm(*this, label, group, allow_tf32);
    });
  }

  void orthonormalize(const std::vector<QrArguments> &problems) {
    for_each_launch_group(problems,
                          [&](const auto &group) { launch("QR", gpu::GroupedQrKernel{group}); });
  }

  void for_each(const char * /*label*/, int n_rows, int n_columns, const auto &kernel) {
    ++n_launches;
    for (int i = 0; i < group_size * n_rows * n_columns; ++i)
      kernel(i / n_columns / n_rows, i / n_columns % n_rows, i % n_columns);
  }

  void for_each_row(const char *label, int n_rows, const auto &kernel) {
    for_each(label, n_rows, 1, [&](int member, int row, int) { kernel(member, row, Lanes()); });
  }

  template <class Kernel>
  void launch(const char * /*label*/, const Kernel &kernel) {
    ++n_launches;
    emulate_grid(kernel.get_launch_shape(), group_size, Kernel::block_size, std::cref(kernel));
  }

  /// Those of an H100.
  gpu::DeviceLimits limits = {132, 227 << 10};
  int n_launches = 0;

private:
  int group_size;
  bool allow_tf32;
  std::vector<std::shared_ptr<void>> storage;
};

} // namespace UQDeepONet
