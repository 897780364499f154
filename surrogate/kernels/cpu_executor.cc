#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/kernels/cpu_executor.h>
#include <uqdeeponet/surrogate/kernels/small_product.h>

#include <dnnl.h>
#include <omp.h>

namespace UQDeepONet {

void CpuExecutor::multiply(const GemmArguments<float> &gemm) {
  const auto &[loader, b, c, transpose, beta] = gemm;
  const Batch<const float> &a = loader.table;
  // Below this size, oneDNN's set-up for each call costs more than its kernels gain.
  constexpr long small_size = 64L * 128 * 128;
  if (beta == 0 && c.n_columns % column_padding == 0 &&
      long{c.n_rows} * c.n_columns * gemm.get_inner_size() <= small_size) {
    if (transpose == Transpose::none)
      return small_product(a.of_member(0), b.of_member(0), c.of_member(0));
    if (transpose == Transpose::left)
      return small_transposed_product(a.of_member(0), b.of_member(0), c.of_member(0));
  }

  // oneDNN rounds differently with each thread count. This setting is per thread.
  const int saved = omp_get_max_threads();
  omp_set_num_threads(1);

  const dnnl_status_t status = dnnl_sgemm(
      transpose == Transpose::left ? 'T' : 'N', transpose == Transpose::right ? 'T' : 'N', c.n_rows,
      c.n_columns, gemm.get_inner_size(), 1, a.data, a.row_stride, b.data, b.row_stride, beta,
      c.data, c.row_stride);
  omp_set_num_threads(saved);
  UQDEEPONET_REQUIRE(status == dnnl_success, "oneDNN's matrix product failed with status {}.",
                     static_cast<int>(status));
}

void CpuExecutor::multiply(const GemmArguments<double> &gemm) {
  UQDeepONet::multiply(gemm.a.table.of_member(0), gemm.b.of_member(0), gemm.c.of_member(0),
                       gemm.transpose, gemm.beta);
}

void CpuExecutor::orthonormalize(const std::vector<QrArguments> &group) {
  for (const auto &[matrix, result] : group) {
    assign(result.of_member(0), matrix.of_member(0));
    orthonormalize_rows(result.of_member(0));
  }
}

} // namespace UQDeepONet
