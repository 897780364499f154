#pragma once

#include <uqdeeponet/surrogate/kernels/operation_counts.h>
#include <uqdeeponet/surrogate/kernels/portable_kernels.h>

#ifdef KOKKOS_ENABLE_CUDA
#include <uqdeeponet/surrogate/kernels/gpu/cuda_stream.h>
#include <uqdeeponet/surrogate/kernels/gpu/grouped_gemm.h>
#include <uqdeeponet/surrogate/kernels/gpu/grouped_qr.h>
#endif

#include <memory>

namespace UQDeepONet {

/// Advances a group of members together, one launch per operation, in Kokkos' default execution
/// space. Use it on the Kokkos thread only. See CpuExecutor for the interface.
class KokkosExecutor {
public:
  using Space = portable::Space;
  static constexpr bool is_sequential = false;
  /// The limit of a CUDA grid's second dimension.
  static constexpr std::size_t max_members = 65535;

  struct Lanes {
    template <class T, class Term>
    KOKKOS_FUNCTION T sum(int count, const Term &term) const {
      T total = 0;
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(team, count), [&](int i, T &partial) { partial += term(i); },
          total);
      return total;
    }
    template <class Kernel>
    KOKKOS_FUNCTION void for_each(int count, const Kernel &kernel) const {
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, count), kernel);
    }
    template <class Kernel>
    KOKKOS_FUNCTION void run_once(const Kernel &kernel) const {
      Kokkos::single(Kokkos::PerThread(team), kernel);
    }
    KOKKOS_FUNCTION void prefetch(const void * /*values*/, int /*count*/) const {}

    const portable::TeamMember &team;
  };

  /// With `tf32`, NVIDIA GPUs round the factors of grouped products to 10 bits of mantissa.
  explicit KokkosExecutor(int n_members, bool tf32 = false)
      : group_size(n_members), allow_tf32(tf32) {}

  int n_members() const { return group_size; }

  /// What allocate() has taken for each member, and share() for all.
  std::size_t get_member_bytes() const { return member_bytes; }
  std::size_t get_shared_bytes() const { return shared_bytes; }

  template <class T>
  Batch<T> allocate(int n_rows, int n_columns) {
    const Batch<T> batch = allocate_batch<T>(group_size, n_rows, n_columns);
    member_bytes += batch.member_stride * sizeof(T);
    return batch;
  }

  /// A host matrix in page-locked memory, which copies reach at the full speed of the bus.
  template <class T>
  MatrixView<T> allocate_staging(std::size_t n_rows, std::size_t n_columns) {
    return {allocate_array<T, internal::PinnedSpace>(n_rows * n_columns), n_rows, n_columns,
            n_columns};
  }

  template <class T>
  Batch<const T> share(MatrixView<const T> matrix) {
    Batch<T> batch = allocate_batch<T>(1, to_int(matrix.n_rows), to_int(matrix.n_columns));
    shared_bytes += std::exchange(batch.member_stride, 0) * sizeof(T);
    upload(matrix, batch);
    return batch;
  }

  template <class T>
  void upload(MatrixView<const T> from, Batch<T> to) {
    ++counts.n_copies;
    counts.uploaded_bytes += from.n_rows * from.n_columns * sizeof(T);
    internal::copy_rows(to.data, to.row_stride, from.data, from.stride, from.n_rows,
                        from.n_columns);
  }

  template <class T>
  void download(Batch<T> from, MatrixView<T> to) {
    ++counts.n_copies;
    internal::copy_rows<T>(to.data, to.stride, from.data, from.row_stride, to.n_rows, to.n_columns);
  }

  template <class T>
  RowLoader<T> gather(Batch<const T> table, Batch<const int> row_indices, Batch<T> /*buffer*/) {
    return {table, row_indices};
  }

  template <class T, class Store>
  void multiply(const char *label, const std::vector<Gemm<T, Store>> &problems) {
    for_each_launch_group(problems, [&](const auto &group) { launch_products(label, group); });
  }

  template <class Kernel>
  void for_each(const char *label, int n_rows, int n_columns, const Kernel &kernel) {
    // 32-bit division is much the cheaper on a GPU, so members go in slices that fit 31 bits.
    const auto width = static_cast<unsigned>(n_columns);
    const unsigned size = static_cast<unsigned>(n_rows) * width;
    const int slice = static_cast<int>(std::numeric_limits<int>::max() / std::max(size, 1U));
    for (int first = 0, count = 0; first < group_size; first += count) {
      count = std::min(slice, group_size - first);
      ++counts.n_launches;
      Kokkos::parallel_for(
          label, Kokkos::RangePolicy<Space, Kokkos::IndexType<unsigned>>(0, count * size),
          KOKKOS_LAMBDA(unsigned i) {
            const unsigned within = i % size;
            kernel(first + static_cast<int>(i / size), static_cast<int>(within / width),
                   static_cast<int>(within % width));
          });
    }
  }

  template <class Kernel>
  void for_each_row(const char *label, int n_rows, const Kernel &kernel) {
    // On a GPU one warp has a row, and a team is four warps.
    constexpr int team_size = internal::kokkos_has_gpu ? 4 : 1;
    const int n_all_rows = group_size * n_rows;
    ++counts.n_launches;
    Kokkos::parallel_for(
        label,
        portable::Teams((n_all_rows + team_size - 1) / team_size, team_size,
                        portable::vector_length),
        KOKKOS_LAMBDA(const portable::TeamMember &team) {
          const int i = team.league_rank() * team.team_size() + team.team_rank();
          if (i < n_all_rows)
            kernel(i / n_rows, i % n_rows, Lanes{team});
        });
  }

  void orthonormalize(const std::vector<QrArguments> &problems) {
    for_each_launch_group(problems, [&](const auto &group) {
      ++counts.n_qr_launches;
      launch_qr(group);
    });
  }

#ifdef KOKKOS_ENABLE_CUDA
  const gpu::DeviceLimits &get_limits() const { return stream.get_limits(); }

  template <class Kernel>
  void launch(const char *label, const Kernel &kernel) {
    ++counts.n_launches;
    stream.launch(label, kernel, group_size);
  }

  template <class T>
  void multiply(const GemmArguments<T> &gemm) {
    ++counts.n_launches;
    stream.multiply(ColumnMajorGemm<T>(gemm), group_size);
  }

private:
  template <class Store>
  void launch_products(const char *label, const LaunchGroup<Gemm<float, Store>> &group) {
    gpu::launch_grouped_gemm(*this, label, group, allow_tf32);
  }
  void launch_qr(const LaunchGroup<QrArguments> &group) {
    launch("QR", gpu::GroupedQrKernel{group});
  }

  gpu::CudaStream stream{Space().cuda_stream()};
#else
  template <class T>
  void multiply(const GemmArguments<T> &gemm) {
    ++counts.n_launches;
    portable::multiply(gemm, group_size);
  }

private:
  void launch_qr(const LaunchGroup<QrArguments> &group) {
    ++counts.n_launches;
    portable::orthonormalize(group, group_size);
  }
#endif

  template <class T, class Store>
  void launch_products(const char *label, const LaunchGroup<Gemm<T, Store>> &group) {
    ++counts.n_launches;
    portable::multiply(label, group, group_size);
  }

  /// Rows are padded to four values, for 16-byte accesses.
  template <class T>
  Batch<T> allocate_batch(std::size_t count, int n_rows, int n_columns) {
    const auto row_stride = static_cast<std::ptrdiff_t>(round_up(n_columns, 4));
    return {allocate_array<T, Space>(count * n_rows * row_stride), n_rows, n_columns, row_stride,
            n_rows * row_stride};
  }

  template <class T, class Memory>
  T *allocate_array(std::size_t size) {
    const auto array = std::make_shared<Kokkos::View<T *, Memory>>("executor array", size);
    storage.push_back(array);
    return array->data();
  }

  int group_size;
  [[maybe_unused]] bool allow_tf32;
  std::size_t member_bytes = 0;
  std::size_t shared_bytes = 0;
  OperationCounts &counts = get_operation_counts();
  std::vector<std::shared_ptr<void>> storage;
};

} // namespace UQDeepONet
