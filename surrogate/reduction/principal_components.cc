#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/base/random.h>
#include <uqdeeponet/surrogate/reduction/device_products.h>
#include <uqdeeponet/surrogate/reduction/principal_components.h>

namespace UQDeepONet {
namespace {

/// Rows that span the source's dominant row space, each scaled by its importance (Halko,
/// Martinsson and Tropp's randomized range finder).
Matrix<double> sketch_rows(const RowSource &source, std::size_t rank) {
  Matrix<double> sketch(rank, source.n_columns);
  const RandomKey key(0, Stream::sketch);
  parallel_for("random probes", rank, [&](std::size_t i) {
    for (std::size_t j = 0; j < source.n_columns; ++j)
      sketch(i, j) = key[i][j].uniform() - 0.5;
  });

  Matrix<double> range = transposed(source.project(sketch));
  orthonormalize_rows(range.view());
  return source.combine(range);
}

/// Whether a pass over the source with a factor of `rank` rows is worth the copies to a GPU.
bool prefers_device(const RowSource &source, std::size_t rank) {
  return has_gpu() && rank >= 64 &&
         source.n_rows * source.n_columns * rank >= std::size_t{1} << 31U;
}

} // namespace

void RowSource::for_each_block(
    const std::function<void(std::size_t, MatrixView<const double>)> &use) const {
  Matrix<double> buffer(std::min(block_size, n_rows), n_columns);
  for (std::size_t first = 0; first < n_rows; first += block_size) {
    const MatrixView<double> block = buffer.view().rows(0, std::min(block_size, n_rows - first));
    read(first, block);
    use(first, block);
  }
}

Matrix<double> RowSource::project(MatrixView<const double> basis) const {
  if (prefers_device(*this, basis.n_rows))
    return internal::project_on_device(*this, basis);
  Matrix<double> coefficients(n_rows, basis.n_rows);
  for_each_block([&](std::size_t first, MatrixView<const double> block) {
    multiply(block, basis, coefficients.view().rows(first, block.n_rows), Transpose::right);
  });
  return coefficients;
}

Matrix<double> RowSource::combine(MatrixView<const double> weights) const {
  if (prefers_device(*this, weights.n_rows))
    return internal::combine_on_device(*this, weights);
  Matrix<double> sums(weights.n_rows, n_columns);
  for_each_block([&](std::size_t first, MatrixView<const double> block) {
    multiply(weights.columns(first, block.n_rows), block, sums, Transpose::none, 1);
  });
  return sums;
}

RowSource make_rows(std::size_t n_rows, std::size_t n_columns,
                    const std::function<void(std::size_t, Span<double>)> &fill) {
  return {n_rows, n_columns, [fill](std::size_t first, MatrixView<double> block) {
            parallel_for("read rows", block.n_rows,
                         [&](std::size_t i) { fill(first + i, block.row(i)); });
          }};
}

Matrix<double> principal_components(const RowSource &source, std::size_t max_rank) {
  const Matrix<double> sketch =
      sketch_rows(source, std::min({max_rank, source.n_rows, source.n_columns}));
  Eigensystem gram = symmetric_eigensystem(product(sketch, sketch, Transpose::right));
  if (gram.values[0] <= 0) {
    Matrix<double> any_direction(1, source.n_columns);
    any_direction(0, 0) = 1;
    return any_direction;
  }

  std::size_t rank = 0;
  for (; rank < gram.values.size() && gram.values[rank] > 1e-14 * gram.values[0]; ++rank)
    scale(gram.vectors.row(rank), 1 / std::sqrt(gram.values[rank]));
  const Matrix<double> rough = product(gram.vectors.view().rows(0, rank), sketch);

  // Squaring cost the last directions their orthogonality. G^(-1/2) restores it and turns no
  // direction more than it must.
  Eigensystem overlap = symmetric_eigensystem(product(rough, rough, Transpose::right));
  for (std::size_t k = 0; k < rank; ++k)
    scale(overlap.vectors.row(k), std::pow(overlap.values[k], -0.25));
  return product(product(overlap.vectors, overlap.vectors, Transpose::left), rough);
}

std::size_t columns_to_keep(MatrixView<const double> coefficients, double allowed_loss) {
  std::vector<double> lost(coefficients.n_rows);
  std::size_t kept = coefficients.n_columns;
  for (; kept > 1; --kept) {
    double total = 0;
    for (std::size_t i = 0; i < lost.size(); ++i) {
      lost[i] += coefficients(i, kept - 1) * coefficients(i, kept - 1);
      total += std::sqrt(lost[i]);
    }
    if (total > allowed_loss * static_cast<double>(lost.size()))
      break;
  }
  return kept;
}

double mean_row_norm(MatrixView<const double> matrix) {
  double total = 0;
  for (std::size_t i = 0; i < matrix.n_rows; ++i)
    total += norm(matrix.row(i));
  return total / static_cast<double>(matrix.n_rows);
}

} // namespace UQDeepONet
