#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/base/vectorized.h>

#include <cblas.h>
#include <lapack.h>

#include <algorithm>
#include <mutex>

// Not cblas_dgemm: deal.II loads GSL, whose slow function of that name may be found first.
extern "C" void dgemm_(const char *, const char *, const int *, const int *, const int *,
                       const double *, const double *, const int *, const double *, const int *,
                       const double *, double *, const int *);

namespace UQDeepONet {
namespace {

/// OpenBLAS rounds differently with each thread count, and shares that setting with the user's
/// solver: it is 1 while any of these lives, and restored afterwards.
class SerialBlas {
public:
  SerialBlas() {
    const std::lock_guard lock(mutex);
    if (n_users++ == 0) {
      saved = openblas_get_num_threads();
      openblas_set_num_threads(1);
    }
  }
  ~SerialBlas() {
    const std::lock_guard lock(mutex);
    if (--n_users == 0)
      openblas_set_num_threads(saved);
  }
  SerialBlas(const SerialBlas &) = delete;
  SerialBlas &operator=(const SerialBlas &) = delete;

private:
  static inline std::mutex mutex;
  static inline int n_users = 0;
  static inline int saved = 1;
};

/// LAPACK sees the rows as columns.
template <class T, class Factorize, class FormQ>
void householder_rows(MatrixView<T> matrix, Factorize factorize, FormQ form_q) {
  const SerialBlas serial;
  const int length = to_int(matrix.n_columns);
  const int count = to_int(matrix.n_rows);
  const int stride = to_int(matrix.stride);
  const int work_size = 64 * count;
  std::vector<T> reflectors(count);
  std::vector<T> work(work_size);
  int status = 0;
  factorize(&length, &count, matrix.data, &stride, reflectors.data(), work.data(), &work_size,
            &status);
  if (status == 0)
    form_q(&length, &count, &count, matrix.data, &stride, reflectors.data(), work.data(),
           &work_size, &status);
  UQDEEPONET_REQUIRE(status == 0, "LAPACK's QR factorization failed with status {}.", status);
}

template <class Term>
double sum(std::size_t n, const Term &term) {
  double result = 0;
  host_sum_rows<double>(
      std::size_t{1}, n, [term](std::size_t, std::size_t i) { return term(i); },
      [&](std::size_t, double total) { result = total; });
  return result;
}

} // namespace

void multiply(MatrixView<const double> a, MatrixView<const double> b, MatrixView<double> c,
              Transpose transpose, double keep) {
  const bool left = transpose == Transpose::left;
  const bool right = transpose == Transpose::right;
  const std::size_t inner = left ? a.n_rows : a.n_columns;
  constexpr std::size_t block = 256;
  const std::size_t n_across = divide_up(c.n_columns, block);
  const SerialBlas serial;
  parallel_for("dense product", divide_up(c.n_rows, block) * n_across, [&](std::size_t tile) {
    const std::size_t i = tile / n_across * block;
    const std::size_t j = tile % n_across * block;
    // Row-major matrices are their column-major transposes, so the factors swap.
    const std::array<int, 6> n = {to_int(std::min(block, c.n_columns - j)),
                                  to_int(std::min(block, c.n_rows - i)),
                                  to_int(inner),
                                  to_int(b.stride),
                                  to_int(a.stride),
                                  to_int(c.stride)};
    const double one = 1;
    dgemm_(right ? "T" : "N", left ? "T" : "N", n.data(), &n[1], &n[2], &one,
           right ? &b(j, 0) : &b(0, j), &n[3], left ? &a(0, i) : &a(i, 0), &n[4], &keep, &c(i, j),
           &n[5]);
  });
}

Matrix<double> product(MatrixView<const double> a, MatrixView<const double> b,
                       Transpose transpose) {
  Matrix<double> c(transpose == Transpose::left ? a.n_columns : a.n_rows,
                   transpose == Transpose::right ? b.n_rows : b.n_columns);
  multiply(a, b, c, transpose);
  return c;
}

Matrix<double> identity_matrix(std::size_t n) {
  Matrix<double> identity(n, n);
  for (std::size_t i = 0; i < n; ++i)
    identity(i, i) = 1;
  return identity;
}

Matrix<double> transposed(MatrixView<const double> matrix) {
  Matrix<double> result(matrix.n_columns, matrix.n_rows);
  for (std::size_t i = 0; i < matrix.n_rows; ++i)
    for (std::size_t j = 0; j < matrix.n_columns; ++j)
      result(j, i) = matrix(i, j);
  return result;
}

void solve_symmetric(MatrixView<double> matrix, Span<double> right_side) {
  const SerialBlas serial;
  const int n = to_int(matrix.n_rows);
  const int stride = to_int(matrix.stride);
  const int one = 1;
  std::vector<int> pivots(n);
  int status = 0;
  LAPACK_dgesv(&n, &one, matrix.data, &stride, pivots.data(), right_side.data(), &n, &status);
  UQDEEPONET_REQUIRE(status == 0, "LAPACK found a singular matrix.");
}

Eigensystem symmetric_eigensystem(Matrix<double> matrix) {
  UQDEEPONET_REQUIRE(all_finite(matrix),
                     "The data hold values too large to square in double precision.");
  const SerialBlas serial;
  const std::size_t size = matrix.n_rows();
  const int n = to_int(size);
  const int work_size = 1 + 6 * n + 2 * n * n;
  const int index_size = 3 + 5 * n;
  std::vector<double> values(size);
  std::vector<double> work(work_size);
  std::vector<int> indices(index_size);
  int status = 0;
  LAPACK_dsyevd("V", "L", &n, matrix.data(), &n, values.data(), work.data(), &work_size,
                indices.data(), &index_size, &status);
  UQDEEPONET_REQUIRE(status == 0, "LAPACK's eigenvalue solver failed with status {}.", status);

  std::ranges::reverse(values);
  for (std::size_t i = 0; i < size / 2; ++i)
    std::swap_ranges(matrix.row(i).begin(), matrix.row(i).end(), matrix.row(size - 1 - i).begin());
  return {std::move(values), std::move(matrix)};
}

void orthonormalize_rows(MatrixView<double> matrix) {
  householder_rows(matrix, LAPACK_dgeqrf, LAPACK_dorgqr);
}

void orthonormalize_rows(MatrixView<float> matrix) {
  householder_rows(matrix, LAPACK_sgeqrf, LAPACK_sorgqr);
}

double dot(Span<const double> a, Span<const double> b) {
  return sum(a.size(), [=](std::size_t i) { return a[i] * b[i]; });
}

double norm(Span<const double> values) {
  return std::sqrt(dot(values, values));
}

double distance(Span<const double> a, Span<const double> b) {
  return std::sqrt(sum(a.size(), [=](std::size_t i) { return (a[i] - b[i]) * (a[i] - b[i]); }));
}

} // namespace UQDeepONet
