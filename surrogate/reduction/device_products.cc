#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/kernels/kokkos_executor.h>
#include <uqdeeponet/surrogate/reduction/device_products.h>

namespace UQDeepONet::internal {
namespace {

/// Sums the products that `get_product(first_row, block, factor, result)` gives for the blocks.
template <class GetProduct>
Matrix<double> multiply_blocks(const RowSource &source, MatrixView<const double> factor,
                               Matrix<double> result, const GetProduct &get_product) {
  on_kokkos_thread([&] {
    KokkosExecutor executor(1);
    const Batch<const double> device_factor = executor.share(factor);
    const Batch<double> device_result =
        executor.allocate<double>(to_int(result.n_rows()), to_int(result.n_columns()));
    const Batch<double> buffer = executor.allocate<double>(
        to_int(std::min(source.block_size, source.n_rows)), to_int(source.n_columns));
    source.for_each_block([&](std::size_t first, MatrixView<const double> block) {
      executor.upload(block, buffer);
      executor.multiply(get_product(to_int(first), buffer.rows(0, to_int(block.n_rows)),
                                    device_factor, device_result));
    });
    executor.download(device_result, result.view());
  });
  return result;
}

} // namespace

Matrix<double> project_on_device(const RowSource &source, MatrixView<const double> basis) {
  return multiply_blocks(
      source, basis, {source.n_rows, basis.n_rows},
      [](int first, Batch<double> block, Batch<const double> factor, Batch<double> result) {
        return GemmArguments<double>{block, factor, result.rows(first, block.n_rows),
                                     Transpose::right};
      });
}

Matrix<double> combine_on_device(const RowSource &source, MatrixView<const double> weights) {
  return multiply_blocks(
      source, weights, {weights.n_rows, source.n_columns},
      [](int first, Batch<double> block, Batch<const double> factor, Batch<double> result) {
        return GemmArguments<double>{factor.columns(first, block.n_rows), block, result,
                                     Transpose::none, 1};
      });
}

} // namespace UQDeepONet::internal
