#pragma once

#include <uqdeeponet/surrogate/base/allocator.h>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

namespace UQDeepONet {

/// A non-owning view of contiguous values.
template <class T>
using Span = std::span<T>;

/// A row-major matrix that somebody else owns. Rows lie `stride` numbers apart.
template <class T>
struct MatrixView {
  T *data = nullptr;
  std::size_t n_rows = 0;
  std::size_t n_columns = 0;
  std::size_t stride = 0;

  bool empty() const { return n_rows * n_columns == 0; }
  T &operator()(std::size_t i, std::size_t j) const { return data[i * stride + j]; }
  Span<T> row(std::size_t i) const { return {data + i * stride, n_columns}; }
  MatrixView rows(std::size_t first, std::size_t count) const {
    return {data + first * stride, count, n_columns, stride};
  }
  MatrixView columns(std::size_t first, std::size_t count) const {
    return {data + first, n_rows, count, stride};
  }

  template <std::same_as<const T> U>
  operator MatrixView<U>() const {
    return {data, n_rows, n_columns, stride};
  }
};

template <class T>
MatrixView<T> as_row(Span<T> values) {
  return {values.data(), 1, values.size(), values.size()};
}

/// Copies between matrices of one shape, converting the numbers.
template <class From, class To>
void assign(MatrixView<To> to, MatrixView<From> from) {
  for (std::size_t i = 0; i < from.n_rows; ++i)
    std::copy_n(from.row(i).data(), from.n_columns, to.row(i).data());
}

/// A dense row-major matrix, zero at first, that starts on a cache line.
template <class T>
class Matrix {
public:
  Matrix() = default;
  Matrix(std::size_t n_rows, std::size_t n_columns)
      : height(n_rows), width(n_columns), values(n_rows * n_columns) {}

  template <class U>
  explicit Matrix(MatrixView<U> other) : Matrix(other.n_rows, other.n_columns) {
    assign(view(), other);
  }

  std::size_t n_rows() const { return height; }
  std::size_t n_columns() const { return width; }
  std::size_t size() const { return values.size(); }
  bool empty() const { return values.empty(); }
  T *data() { return values.data(); }
  const T *data() const { return values.data(); }
  T *begin() { return data(); }
  const T *begin() const { return data(); }
  T *end() { return data() + size(); }
  const T *end() const { return data() + size(); }

  T &operator()(std::size_t i, std::size_t j) { return values[i * width + j]; }
  const T &operator()(std::size_t i, std::size_t j) const { return values[i * width + j]; }
  Span<T> row(std::size_t i) { return view().row(i); }
  Span<const T> row(std::size_t i) const { return view().row(i); }

  MatrixView<T> view() { return {data(), height, width, width}; }
  MatrixView<const T> view() const { return {data(), height, width, width}; }
  operator MatrixView<T>() { return view(); }
  operator MatrixView<const T>() const { return view(); }

  /// Keeps the leading rows; new ones are zero.
  void resize_rows(std::size_t n_rows) {
    height = n_rows;
    values.resize(height * width);
  }

  void append_row(Span<const T> row) {
    values.insert(values.end(), row.begin(), row.end());
    ++height;
  }

  bool operator==(const Matrix &other) const {
    return height == other.height && values == other.values;
  }

private:
  std::size_t height = 0;
  std::size_t width = 0;
  std::vector<T, AlignedAllocator<T>> values;
};

template <std::ranges::input_range Range>
bool all_finite(const Range &values) {
  return std::ranges::all_of(values, [](auto value) { return std::isfinite(value); });
}

constexpr int to_int(std::size_t n) {
  return static_cast<int>(n);
}

constexpr std::size_t divide_up(std::size_t n, std::size_t divisor) {
  return (n + divisor - 1) / divisor;
}

constexpr std::size_t round_up(std::size_t n, std::size_t multiple) {
  return divide_up(n, multiple) * multiple;
}

} // namespace UQDeepONet
