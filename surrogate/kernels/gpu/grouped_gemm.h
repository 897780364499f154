#pragma once

// A group of single-precision products for all members in one launch, on tensor cores.

#include <uqdeeponet/surrogate/kernels/gemm.h>
#include <uqdeeponet/surrogate/kernels/gpu/intrinsics.h>

#include <bit>

namespace UQDeepONet::gpu {

inline constexpr int gemm_block_size = 4 * warp_size;

/// `tile` rows or columns of one factor, in chunks of the inner index.
template <int tile>
struct FactorTile {
  static constexpr int chunk_size = 32;
  /// The paddings keep fragment loads free of bank conflicts.
  static constexpr int outer_stride = chunk_size + 4;
  static constexpr int inner_stride = tile + 8;
  static constexpr int size = std::max(tile * outer_stride, chunk_size *inner_stride);

  /// A thread copies four values from each of `n_passes` rows.
  static constexpr int n_passes = tile * chunk_size / 4 / gemm_block_size;

  /// `first` is the tile's first row or column of the product.
  UQDEEPONET_DEVICE FactorTile(const RowLoader<float> &rows, int first, bool inner_index_is_row)
      : loader(rows), inner_is_row(inner_index_is_row),
        is_aligned((reinterpret_cast<std::uintptr_t>(rows.table.data) / sizeof(float) |
                    rows.table.row_stride | rows.table.member_stride) %
                       4 ==
                   0),
        row_step(gemm_block_size / (inner_is_row ? tile / 4 : chunk_size / 4)) {
    const int i = get_thread_index() / (inner_is_row ? tile / 4 : chunk_size / 4);
    const int j = get_thread_index() % (inner_is_row ? tile / 4 : chunk_size / 4) * 4;
    row = inner_is_row ? i : first + i;
    column = inner_is_row ? first + j : j;
    destination = i * (inner_is_row ? inner_stride : outer_stride) + j;
  }

  /// Starts to copy the next chunk. Values beyond the factor's extent become zero.
  UQDEEPONET_DEVICE void start_copies(float *shared) {
    const Batch<const float> &table = loader.table;
    const int count = std::clamp(table.n_columns - column, 0, 4);
    const int end_row = count > 0 ? table.n_rows : 0;
    const int destination_step = row_step * (inner_is_row ? inner_stride : outer_stride);
    std::array<const float *, n_passes> sources = {};
    UQDEEPONET_UNROLL
    for (int pass = 0; pass < n_passes; ++pass)
      sources[pass] =
          loader(get_member_index(), std::min(row + pass * row_step, table.n_rows - 1)) +
          (count > 0 ? column : 0);

    if (is_aligned) {
      UQDEEPONET_UNROLL
      for (int pass = 0; pass < n_passes; ++pass)
        copy_16_async(shared + destination + pass * destination_step, sources[pass],
                      row + pass * row_step < end_row ? 4 * count : 0);
    } else {
      UQDEEPONET_NO_UNROLL
      for (int k = 0; k < 4; ++k) {
        UQDEEPONET_UNROLL
        for (int pass = 0; pass < n_passes; ++pass)
          copy_4_async(shared + destination + pass * destination_step + k,
                       sources[pass] + (k < count ? k : 0),
                       k < count && row + pass * row_step < end_row ? 4 : 0);
      }
    }
    row += inner_is_row ? chunk_size : 0;
    column += inner_is_row ? 0 : chunk_size;
  }

  UQDEEPONET_DEVICE int get_offset(int outer, int inner) const {
    return inner_is_row ? inner * inner_stride + outer : outer * outer_stride + inner;
  }

  RowLoader<float> loader;
  bool inner_is_row;
  bool is_aligned;
  int row_step;
  /// This thread's first values, in the factor and in shared memory.
  int row;
  int column;
  int destination;
};

/// A value as the sum of two TF32 terms. The low one keeps a NaN or an infinity visible.
UQDEEPONET_DEVICE void split_tf32(float value, std::uint32_t &high, std::uint32_t &low) {
  high = (std::bit_cast<std::uint32_t>(value) + 0x1000U) & 0xffffe000U;
  low = std::bit_cast<std::uint32_t>(value - std::bit_cast<float>(high));
}

/// One warp's quarter of a block's tile.
template <int tile>
struct WarpTile {
  static constexpr int size = tile / 2;
  static constexpr int height = size / 16;
  static constexpr int width = size / 8;

  /// Without `allow_tf32`, three TF32 products give the accuracy of single precision.
  template <bool allow_tf32>
  UQDEEPONET_DEVICE void add_chunk(const FactorTile<tile> &a, const float *a_values,
                                   const FactorTile<tile> &b, const float *b_values) {
    const int lane = get_thread_index() % warp_size;
    a_values += a.get_offset(first_row + lane / 4, lane % 4);
    b_values += b.get_offset(first_column + lane / 4, lane % 4);
    const auto convert = [](float value, std::uint32_t &high, std::uint32_t &low) {
      if constexpr (allow_tf32)
        high = round_to_tf32(value);
      else
        split_tf32(value, high, low);
    };
    UQDEEPONET_UNROLL
    for (int k = 0; k < FactorTile<tile>::chunk_size; k += 8) {
      std::array<Fragment, height> a_high = {};
      std::array<Fragment, height> a_low = {};
      UQDEEPONET_UNROLL
      for (int e = 0; e < 4 * height; ++e)
        convert(a_values[a.get_offset(e / 4 * 16 + e % 2 * 8, k + e % 4 / 2 * 4)],
                a_high[e / 4][e % 4], a_low[e / 4][e % 4]);
      UQDEEPONET_UNROLL
      for (int j = 0; j < width; ++j) {
        std::array<std::uint32_t, 2> b_high = {};
        std::array<std::uint32_t, 2> b_low = {};
        convert(b_values[b.get_offset(8 * j, k)], b_high[0], b_low[0]);
        convert(b_values[b.get_offset(8 * j, k + 4)], b_high[1], b_low[1]);
        UQDEEPONET_UNROLL
        for (int i = 0; i < height; ++i) {
          if constexpr (!allow_tf32)
            multiply_add_tf32(corrections[i][j], a_low[i], b_high[0], b_high[1]);
          multiply_add_tf32(sums[i][j], a_high[i], b_high[0], b_high[1]);
          if constexpr (!allow_tf32)
            multiply_add_tf32(corrections[i][j], a_high[i], b_low[0], b_low[1]);
        }
      }
    }
  }

  UQDEEPONET_DEVICE void write_sums(float *shared, int stride) const {
    const int lane = get_thread_index() % warp_size;
    shared += (first_row + lane / 4) * stride + first_column + 2 * (lane % 4);
    UQDEEPONET_UNROLL
    for (int e = 0; e < 4 * height * width; ++e) {
      const int i = e / 4 / width;
      const int j = e / 4 % width;
      shared[(16 * i + e % 4 / 2 * 8) * stride + 8 * j + e % 2] =
          sums[i][j][e % 4] + corrections[i][j][e % 4];
    }
  }

  int first_row;
  int first_column;
  std::array<std::array<Accumulator, width>, height> sums = {};
  /// Kept apart, because tensor cores truncate at each addition to an accumulator.
  std::array<std::array<Accumulator, width>, height> corrections = {};
};

/// Each block computes `tile` x `tile` elements of one product. The order of summation does not
/// depend on `tile`, so neither do the results.
template <int tile, class Store>
struct GroupedGemmKernel {
  using Problem = Gemm<float, Store>;
  using Factor = FactorTile<tile>;
  static constexpr int block_size = gemm_block_size;
  static constexpr int min_resident_blocks = tile == 32 ? 4 : 3;
  static constexpr int n_stages = tile == 32 ? 4 : 3;

  GroupedGemmKernel(const LaunchGroup<Problem> &problems, bool tf32)
      : allow_tf32(tf32), group(problems) {
    for (int p = 0; p < group.size; ++p) {
      const Batch<float> &c = group.problems[p].arguments.c;
      first_blocks[p + 1] =
          first_blocks[p] + to_int(divide_up(c.n_rows, tile) * divide_up(c.n_columns, tile));
    }
  }

  LaunchShape get_launch_shape() const {
    return {first_blocks[group.size], sizeof(float) * n_stages * 2 * Factor::size};
  }

  UQDEEPONET_DEVICE void operator()(void *shared_memory) const {
    int index = 0;
    while (get_block_index() >= first_blocks[index + 1])
      ++index;
    const Problem &problem = group.problems[index];
    const GemmArguments<float> &gemm = problem.arguments;
    const int block = get_block_index() - first_blocks[index];
    const int n_across = (gemm.c.n_columns + tile - 1) / tile;
    const int first_row = block / n_across * tile;
    const int first_column = block % n_across * tile;

    // In the epilogue a thread has one column, and loads the operands of `batch` rows at once.
    constexpr int batch = 8;
    constexpr int row_step = block_size / tile;
    const int member = get_member_index();
    const int column = first_column + get_thread_index() % tile;
    const int end_row = column < gemm.c.n_columns ? std::min(gemm.c.n_rows, first_row + tile) : 0;
    int row = first_row + get_thread_index() / tile;
    std::array<typename Problem::Operands, batch> operands = {};
    // Small tiles are bound by latency, which the product then hides; large ones need the
    // registers.
    if (tile == 32 && row < end_row)
      problem.load_operands(member, row, row_step, column, operands);

    auto *const shared = static_cast<float *>(shared_memory);
    multiply_tile(gemm, first_row, first_column, shared);

    const Problem local = problem;
    UQDEEPONET_NO_UNROLL
    for (; row < end_row; row += batch * row_step) {
      if constexpr (tile != 32)
        local.load_operands(member, row, row_step, column, operands);
      const float *sums = shared + (row - first_row) * Factor::inner_stride + column - first_column;
      const auto store = [&](int i) {
        local.store_result(member, row + i * row_step, column,
                           sums[i * row_step * Factor::inner_stride], operands[i]);
      };
      // Without a branch for each element, their arithmetic overlaps.
      if (row + (batch - 1) * row_step < end_row && local.uses_store) {
        UQDEEPONET_UNROLL
        for (int i = 0; i < batch; ++i)
          store(i);
      } else {
        UQDEEPONET_UNROLL
        for (int i = 0; i < batch; ++i)
          if (row + i * row_step < end_row)
            store(i);
      }
    }
  }

  /// Leaves the tile of op(a) op(b) in `shared`.
  UQDEEPONET_DEVICE void multiply_tile(const GemmArguments<float> &gemm, int first_row,
                                       int first_column, float *shared) const {
    Factor a(gemm.a, first_row, gemm.transpose == Transpose::left);
    Factor b(gemm.b, first_column, gemm.transpose != Transpose::right);
    const int warp = get_thread_index() / warp_size;
    WarpTile<tile> part{warp / 2 * (tile / 2), warp % 2 * (tile / 2)};
    const bool has_work = first_row + part.first_row < gemm.c.n_rows &&
                          first_column + part.first_column < gemm.c.n_columns;
    run_pipeline<n_stages>((gemm.get_inner_size() + Factor::chunk_size - 1) / Factor::chunk_size,
                           [&](int /*chunk*/, int stage) {
                             a.start_copies(shared + 2 * stage * Factor::size);
                             b.start_copies(shared + (2 * stage + 1) * Factor::size);
                           },
                           [&](int /*chunk*/, int stage) {
                             const float *values = shared + 2 * stage * Factor::size;
                             if (has_work && allow_tf32)
                               part.template add_chunk<true>(a, values, b, values + Factor::size);
                             else if (has_work)
                               part.template add_chunk<false>(a, values, b, values + Factor::size);
                           });
    synchronize_block();
    part.write_sums(shared, Factor::inner_stride);
    synchronize_block();
  }

  bool allow_tf32;
  std::array<int, LaunchGroup<Problem>::capacity + 1> first_blocks = {};
  LaunchGroup<Problem> group;
};

/// Takes large tiles if they fill the device, and otherwise small ones, which finish sooner.
template <class Executor, class Store>
void launch_grouped_gemm(Executor &executor, const char *label,
                         const LaunchGroup<Gemm<float, Store>> &group, bool allow_tf32) {
  const GroupedGemmKernel<64, Store> large(group, allow_tf32);
  if (long{large.get_launch_shape().n_blocks} * executor.n_members() >=
      2 * executor.get_limits().n_multiprocessors)
    executor.launch(label, large);
  else
    executor.launch(label, GroupedGemmKernel<32, Store>(group, allow_tf32));
}

} // namespace UQDeepONet::gpu
