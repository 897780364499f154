#include <uqdeeponet/surrogate/base/vectorized.h>
#include <uqdeeponet/surrogate/kernels/small_product.h>

#include <cstring>
#include <numeric>

namespace UQDeepONet {
namespace {

struct Operands {
  /// a(i, k) is at a + i * row_step + k * inner_step.
  const float *a;
  std::size_t row_step;
  std::size_t inner_step;
  std::size_t inner_size;
  MatrixView<const float> b;
  MatrixView<float> c;
  MatrixView<const float> addend;
};

/// One tile of c, held in `height` x `width` registers. memcpy stands for an unaligned move.
template <std::size_t lanes, std::size_t height, std::size_t width>
void tile(const Operands &x, std::size_t row, std::size_t column) {
  // NOLINTBEGIN(modernize-use-using, modernize-avoid-c-arrays): both would drop the attribute
  typedef float Vector __attribute__((vector_size(sizeof(float) * lanes)));
  Vector sums[height][width] = {};
  // NOLINTEND(modernize-use-using, modernize-avoid-c-arrays)
  const float *a = x.a + row * x.row_step;
  const float *b = &x.b(0, column);
  for (std::size_t k = 0; k < x.inner_size; ++k, a += x.inner_step, b += x.b.stride) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < height; ++i) {
#pragma GCC unroll 8
      for (std::size_t j = 0; j < width; ++j) {
        Vector factor;
        std::memcpy(&factor, b + j * lanes, sizeof(factor));
        sums[i][j] += a[i * x.row_step] * factor;
      }
    }
  }

  if (x.addend.data != nullptr) {
    const float *addend = &x.addend(row, column);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < height; ++i, addend += x.addend.stride) {
#pragma GCC unroll 8
      for (std::size_t j = 0; j < width; ++j) {
        Vector term;
        std::memcpy(&term, addend + j * lanes, sizeof(term));
        sums[i][j] += term;
      }
    }
  }

  float *c = &x.c(row, column);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < height; ++i, c += x.c.stride) {
#pragma GCC unroll 8
    for (std::size_t j = 0; j < width; ++j) {
      const Vector sum = sums[i][j];
      std::memcpy(c + j * lanes, &sum, sizeof(sum));
    }
  }
}

/// Rows [begin, end) from `column` on, in the widest tiles that fit.
template <std::size_t lanes, std::size_t height, std::size_t width>
void strip(const Operands &x, std::size_t begin, std::size_t end, std::size_t column) {
  for (; column + width * lanes <= x.c.n_columns; column += width * lanes)
    for (std::size_t row = begin; row < end; row += height)
      tile<lanes, height, width>(x, row, column);
  if constexpr (width > 1)
    strip<lanes, height, width - 1>(x, begin, end, column);
}

void multiply(const Operands &operands) {
  vectorized([&](auto lanes) {
    constexpr std::size_t n_lanes = decltype(lanes)::value;
    const Operands x = operands;
    // As many rows as the registers hold, in whole groups of four.
    constexpr std::size_t height = n_lanes == 16 ? 8 : 6;
    constexpr std::size_t group = std::lcm(height, 4);
    const std::size_t tall = x.c.n_rows / group * group;
    const std::size_t tiled = x.c.n_rows / 4 * 4;
    strip<n_lanes, height, 2>(x, 0, tall, 0);
    strip<n_lanes, 4, n_lanes == 16 ? 4 : 2>(x, tall, tiled, 0);
    strip<n_lanes, 1, 8>(x, tiled, x.c.n_rows, 0);
  });
}

} // namespace

void small_product(MatrixView<const float> a, MatrixView<const float> b, MatrixView<float> c,
                   MatrixView<const float> addend) {
  multiply({a.data, a.stride, 1, a.n_columns, b, c, addend});
}

void small_transposed_product(MatrixView<const float> a, MatrixView<const float> b,
                              MatrixView<float> c) {
  multiply({a.data, 1, a.stride, a.n_rows, b, c, {}});
}

} // namespace UQDeepONet
