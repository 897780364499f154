#pragma once

// Dense double-precision algebra whose results do not depend on the number of threads.

#include <uqdeeponet/surrogate/base/matrix.h>

namespace UQDeepONet {

/// Which factors of a product are transposed.
enum class Transpose { none, left, right };

/// c = op(a) op(b) + keep * c.
void multiply(MatrixView<const double> a, MatrixView<const double> b, MatrixView<double> c,
              Transpose transpose = Transpose::none, double keep = 0);

Matrix<double> product(MatrixView<const double> a, MatrixView<const double> b,
                       Transpose transpose = Transpose::none);

Matrix<double> identity_matrix(std::size_t n);
Matrix<double> transposed(MatrixView<const double> matrix);

/// Overwrites the right-hand side with the solution, and spoils the matrix.
void solve_symmetric(MatrixView<double> matrix, Span<double> right_side);

/// Eigenvalues in descending order, and one eigenvector per row.
struct Eigensystem {
  std::vector<double> values;
  Matrix<double> vectors;
};

Eigensystem symmetric_eigensystem(Matrix<double> matrix);

/// Makes each row orthonormal to those before it (Householder QR). Needs rows <= columns.
void orthonormalize_rows(MatrixView<double> matrix);
void orthonormalize_rows(MatrixView<float> matrix);

double dot(Span<const double> a, Span<const double> b);
double norm(Span<const double> values);
double distance(Span<const double> a, Span<const double> b);

template <class T>
void scale(Span<T> values, double factor) {
  for (T &value : values)
    value = static_cast<T>(value * factor);
}

} // namespace UQDeepONet
