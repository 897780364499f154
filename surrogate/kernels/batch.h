#pragma once

#include <uqdeeponet/surrogate/base/host_device.h>
#include <uqdeeponet/surrogate/base/matrix.h>

#include <concepts>

namespace UQDeepONet {

/// One row-major matrix for each member of a group, in an executor's memory. With a member stride
/// of zero, all members see the same matrix.
template <class T>
struct Batch {
  T *data = nullptr;
  int n_rows = 0;
  int n_columns = 0;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t member_stride = 0;

  UQDEEPONET_HOST_DEVICE T &operator()(int member, int row, int column) const {
    // A GPU multiplies two 32-bit factors in one instruction.
    return data[member * member_stride + column +
                std::ptrdiff_t{row} * static_cast<int>(row_stride)];
  }

  /// For batches of one row.
  UQDEEPONET_HOST_DEVICE T &operator()(int member, int column) const {
    return data[member * member_stride + column];
  }

  Batch rows(int first, int count) const {
    return {data + first * row_stride, count, n_columns, row_stride, member_stride};
  }
  Batch columns(int first, int count) const {
    return {data + first, n_rows, count, row_stride, member_stride};
  }

  /// A dense matrix that starts `offset` values into each member's storage.
  Batch matrix_at(int offset, int height, int width) const {
    return {data + offset, height, width, width, member_stride};
  }

  MatrixView<T> of_member(int member) const {
    return {data + member * member_stride, static_cast<std::size_t>(n_rows),
            static_cast<std::size_t>(n_columns), static_cast<std::size_t>(row_stride)};
  }

  template <std::same_as<const T> U>
  operator Batch<U>() const {
    return {data, n_rows, n_columns, row_stride, member_stride};
  }
};

/// The same matrix for every member.
template <class T>
Batch<T> shared_batch(MatrixView<T> matrix) {
  return {matrix.data, static_cast<int>(matrix.n_rows), static_cast<int>(matrix.n_columns),
          static_cast<std::ptrdiff_t>(matrix.stride), 0};
}

/// The load functor of a product: maps (member, row) to a contiguous row of a table, directly or
/// through each member's list of row indices.
template <class T>
struct RowLoader {
  RowLoader() = default;
  UQDEEPONET_HOST_DEVICE RowLoader(Batch<const T> matrix) : table(matrix) {}
  RowLoader(Batch<T> matrix) : table(matrix) {}
  RowLoader(Batch<const T> matrix, Batch<const int> row_indices)
      : table(matrix.rows(0, row_indices.n_columns)), indices(row_indices.data),
        index_stride(row_indices.member_stride) {}

  UQDEEPONET_HOST_DEVICE const T *operator()(int member, int row) const {
    return &table(member, indices == nullptr ? row : indices[member * index_stride + row], 0);
  }

  /// Its n_rows counts the rows that this functor provides.
  Batch<const T> table;
  const int *indices = nullptr;
  std::ptrdiff_t index_stride = 0;
};

} // namespace UQDeepONet
