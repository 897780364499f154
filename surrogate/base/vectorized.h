#pragma once

#include <array>
#include <type_traits>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace UQDeepONet {

/// The number of floats in a vector register, as a type.
template <int n>
using Lanes = std::integral_constant<int, n>;

namespace internal {

#ifdef __x86_64__
template <class Body>
__attribute__((target("avx512f,avx512vl,avx512dq,avx512bw,fma"),
               flatten)) void with_avx512(const Body &body) {
  body(Lanes<16>());
}

template <class Body>
__attribute__((target("avx2,fma"), flatten)) void with_avx2(const Body &body) {
  body(Lanes<8>());
}
#endif

template <class T, std::size_t n>
T fold_halves(const std::array<T, n> &values) {
  if constexpr (n == 1)
    return values[0];
  else {
    std::array<T, n / 2> halves = {};
    for (std::size_t i = 0; i < n / 2; ++i)
      halves[i] = values[i] + values[i + n / 2];
    return fold_halves(halves);
  }
}

/// The widest vectors that the processor has and UQDEEPONET_MAX_VECTOR_BITS allows.
int vector_lanes();

} // namespace internal

/// Calls `body(lanes)`, compiled for this processor's widest vectors, so one binary is fast on all.
template <class Body>
void vectorized(const Body &body) {
#ifdef __x86_64__
  static const int lanes = internal::vector_lanes();
  if (lanes == 16)
    return internal::with_avx512(body);
  if (lanes == 8)
    return internal::with_avx2(body);
#endif
  body(Lanes<4>());
}

/// Calls `kernel(row, column)` everywhere, vectorized along the rows.
template <class Index, class Kernel>
void host_for_each(Index n_rows, Index n_columns, const Kernel &kernel) {
  vectorized([&](auto) {
    // Of local copies, the compiler knows that no store changes them.
    const Kernel local = kernel;
    const Index height = n_rows;
    const Index width = n_columns;
    for (Index row = 0; row < height; ++row)
#pragma omp simd
      for (Index column = 0; column < width; ++column)
        local(row, column);
  });
}

/// The sum of term(0), ..., term(count - 1), for use inside vectorized().
template <class T, class Index, class Term>
T sum_terms(Index count, const Term &term) {
  // OpenMP's own reduction adds its lanes up one by one, which costs more than a short row.
  constexpr Index lanes = 64 / sizeof(T);
  const Index whole = count / lanes * lanes;
  std::array<T, lanes> sums = {};
  for (Index first = 0; first < whole; first += lanes)
#pragma omp simd
    for (Index lane = 0; lane < lanes; ++lane)
      sums[lane] += term(first + lane);
  T sum = internal::fold_halves(sums);
  for (Index i = whole; i < count; ++i)
    sum += term(i);
  return sum;
}

/// Calls `store(row, sum)` with the sum of `term(row, column)` over each row.
template <class T, class Index, class Term, class Store>
void host_sum_rows(Index n_rows, Index n_columns, const Term &term, const Store &store) {
  vectorized([&](auto) {
    const Term local = term;
    const Index width = n_columns;
    for (Index row = 0; row < n_rows; ++row)
      store(row, sum_terms<T>(width, [&](Index column) { return local(row, column); }));
  });
}

/// While it lives, this thread treats denormal numbers, which x86 handles slowly, as zero.
class FlushDenormals {
#ifdef __x86_64__
public:
  FlushDenormals() { _mm_setcsr(saved | flush_results | flush_operands); }
  ~FlushDenormals() { _mm_setcsr(saved); }
  FlushDenormals(const FlushDenormals &) = delete;
  FlushDenormals &operator=(const FlushDenormals &) = delete;

private:
  static constexpr unsigned flush_results = 0x8000;
  static constexpr unsigned flush_operands = 0x40;
  unsigned saved = _mm_getcsr();
#endif
};

} // namespace UQDeepONet
