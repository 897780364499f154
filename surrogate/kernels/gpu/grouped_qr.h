#pragma once

#include <uqdeeponet/surrogate/kernels/gemm.h>
#include <uqdeeponet/surrogate/kernels/gpu/intrinsics.h>

namespace UQDeepONet::gpu {

/// Householder QR of a group of matrices for all members in one launch. A block has one matrix, and
/// four lanes keep each row in registers; only the current reflector passes through shared memory.
///
/// With A H_0 ... H_{n-1} lower triangular, row k of the result is e_k H_k ... H_0. The first sweep
/// leaves reflector k in row k, and the second one replaces it, from the last row to the first.
struct GroupedQrKernel {
  static constexpr int max_size = QrArguments::max_size;
  static constexpr int block_size = 4 * max_size;
  static constexpr int min_resident_blocks = 1;
  static constexpr int n_vectors = max_size / 16;
  using RowPart = std::array<Vector4<float>, n_vectors>;

  LaunchShape get_launch_shape() const { return {group.size, 2 * max_size * sizeof(float)}; }

  /// A column, counted from this lane's first one. Loops then compare it with constants.
  UQDEEPONET_DEVICE static int get_offset(int column) {
    return column - 4 * (get_thread_index() % 4);
  }

  /// Calls `visit(offset, value)` for this lane's part of a row; see get_offset().
  template <class Visit>
  UQDEEPONET_DEVICE static void for_each_value(RowPart &values, const Visit &visit) {
    UQDEEPONET_UNROLL
    for (int i = 0; i < 4 * n_vectors; ++i)
      visit(i / 4 * 16 + i % 4, values[i / 4][i % 4]);
  }

  /// Turns row k into v, where I - v v^T clears the row after column k. A whole warp calls it.
  UQDEEPONET_DEVICE static void make_reflector(RowPart &values, int k, bool is_row_k) {
    const int diagonal = get_offset(k);
    float largest = 0;
    for_each_value(values, [&](int offset, float &value) {
      value = is_row_k && offset < diagonal ? 0 : value;
      largest = std::fmax(largest, std::fabs(value));
    });
    largest = std::fmax(largest, shuffle_xor(largest, 1));
    largest = std::fmax(largest, shuffle_xor(largest, 2));
    // Scaling keeps the squares in range. A row of zeros gets H = I.
    const float unit = largest > 1e-36F ? 1 / largest : 0;
    float squares = 0;
    float pivot = 0;
    for_each_value(values, [&](int offset, float value) {
      squares += (value * unit) * (value * unit);
      pivot = offset == diagonal ? value * unit : pivot;
    });
    const float norm = std::sqrt(sum_over_quad(squares));
    pivot = sum_over_quad(pivot);
    const float factor = norm == 0 ? 0 : 1 / std::sqrt(norm * (norm + std::fabs(pivot)));
    const float shift = std::copysign(norm, pivot);
    if (is_row_k)
      for_each_value(values, [&](int offset, float &value) {
        value = factor * (value * unit + (offset == diagonal ? shift : 0));
      });
  }

  /// values -= (values . v) v, if `is_affected`. A whole warp calls it.
  UQDEEPONET_DEVICE static void reflect(RowPart &values, const Vector4<float> *reflector,
                                        bool is_affected) {
    std::array<float, 4> sums = {};
    UQDEEPONET_UNROLL
    for (int i = 0; i < 4 * n_vectors; ++i)
      sums[i % 4] += values[i / 4][i % 4] * reflector[i / 4 * 4][i % 4];
    const float dot = sum_over_quad((sums[0] + sums[1]) + (sums[2] + sums[3]));
    if (is_affected) {
      UQDEEPONET_UNROLL
      for (int i = 0; i < 4 * n_vectors; ++i)
        values[i / 4][i % 4] -= dot * reflector[i / 4 * 4][i % 4];
    }
  }

  UQDEEPONET_DEVICE void operator()(void *shared_memory) const {
    const QrArguments &problem = group.problems[get_block_index()];
    const int n = problem.matrix.n_rows;
    const int member = get_member_index();
    const int row = get_thread_index() / 4;
    const int first_warp_row = row / 8 * 8;
    const int end = row < n ? get_offset(n) : 0;
    RowPart values = {};
    for_each_value(values, [&](int offset, float &value) {
      value = offset < end ? (&problem.matrix(member, row, -get_offset(0)))[offset] : 0;
    });

    UQDEEPONET_NO_UNROLL
    for (int step = 0; step < 2 * n; ++step) {
      const bool is_factorizing = step < n;
      const int k = is_factorizing ? step : 2 * n - 1 - step;
      // Two buffers in turn need only one barrier per step.
      Vector4<float> *const reflector = static_cast<Vector4<float> *>(shared_memory) +
                                        step % 2 * (max_size / 4) + get_thread_index() % 4;
      if (is_factorizing && k / 8 * 8 == first_warp_row)
        make_reflector(values, k, row == k);
      if (row == k) {
        UQDEEPONET_UNROLL
        for (int i = 0; i < n_vectors; ++i)
          reflector[4 * i] = values[i];
        if (!is_factorizing)
          for_each_value(
              values, [&](int offset, float &value) { value = offset == get_offset(k) ? 1 : 0; });
      }
      synchronize_block();
      if (first_warp_row + 8 > k && first_warp_row < n)
        reflect(values, reflector, is_factorizing ? row > k : row >= k);
    }

    for_each_value(values, [&](int offset, float value) {
      if (offset < end)
        (&problem.result(member, row, -get_offset(0)))[offset] = value;
    });
  }

  LaunchGroup<QrArguments> group;
};

} // namespace UQDeepONet::gpu
