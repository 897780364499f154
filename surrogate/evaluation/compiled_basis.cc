#include <uqdeeponet/surrogate/base/vectorized.h>
#include <uqdeeponet/surrogate/evaluation/compiled_basis.h>
#include <uqdeeponet/surrogate/kernels/scratch.h>
#include <uqdeeponet/surrogate/kernels/small_product.h>

namespace UQDeepONet {

CompiledBasis::CompiledBasis(const OutputBasis &basis)
    : slice_size(basis.factored() ? basis.slice_size() : basis.modes.n_columns()),
      n_deviation_modes(basis.n_deviation_modes) {
  const std::size_t n_columns = basis.modes.n_columns();
  const std::size_t block = basis.factored() ? slice_size : std::min<std::size_t>(n_columns, 128);
  slab_width = round_up(block, column_padding);
  for (std::size_t first = 0; first < n_columns; first += block) {
    slabs.emplace_back(basis.n_modes(), slab_width);
    assign(slabs.back().view(),
           basis.modes.view().columns(first, std::min(block, n_columns - first)));
  }
  n_deviation_slabs = basis.factored() ? basis.n_deviation_profiles : slabs.size();

  profiles = Matrix<float>(basis.profiles.n_columns(), basis.profiles.n_rows());
  for (std::size_t i = 0; i < profiles.n_rows(); ++i)
    for (std::size_t a = 0; a < profiles.n_columns(); ++a)
      profiles(i, a) = basis.profiles(a, i);
}

void CompiledBasis::expand(MatrixView<const float> coefficients, std::size_t n_slabs,
                           MatrixView<float> result) const {
  for (std::size_t s = 0; s < n_slabs; ++s)
    small_product(coefficients, slabs[s], result.columns(s * slab_width, slab_width));
}

MatrixView<const float> CompiledBasis::cores(MatrixView<const float> coefficients) const {
  thread_local Scratch scratch;
  const MatrixView<float> result = scratch.matrix(coefficients.n_rows, slabs.size() * slab_width);
  expand(coefficients.columns(0, slabs[0].n_rows()), slabs.size(), result);
  return result;
}

MatrixView<const float> CompiledBasis::field(Span<const float> core) const {
  if (profiles.empty())
    return as_row(core.subspan(0, slice_size));
  thread_local Scratch scratch;
  const std::size_t n_profiles = core.size() / slab_width;
  const MatrixView<float> result = scratch.matrix(profiles.n_rows(), slab_width);
  small_product(profiles.view().columns(0, n_profiles),
                {core.data(), n_profiles, slab_width, slab_width}, result);
  return result.columns(0, slice_size);
}

MatrixView<const float> CompiledBasis::variance(MatrixView<const float> deviations) const {
  thread_local Scratch core_scratch;
  thread_local Scratch sum_scratch;
  const std::size_t core_size = n_deviation_slabs * slab_width;
  const MatrixView<float> sum = profiles.empty()
                                    ? sum_scratch.matrix(1, core_size)
                                    : sum_scratch.matrix(profiles.n_rows(), slab_width);
  const std::size_t n_values = sum.n_rows * sum.n_columns;
  std::fill_n(sum.data, n_values, 0.F);

  constexpr std::size_t block = 16;
  const float share = 1.F / static_cast<float>(deviations.n_rows);
  for (std::size_t first = 0; first < deviations.n_rows; first += block) {
    const std::size_t count = std::min(block, deviations.n_rows - first);
    const MatrixView<float> member_cores = core_scratch.matrix(count, core_size);
    expand(deviations.rows(first, count).columns(0, n_deviation_modes), n_deviation_slabs,
           member_cores);
    for (std::size_t m = 0; m < count; ++m) {
      const float *values = field(member_cores.row(m)).data;
      host_for_each(std::size_t{1}, n_values, [=](std::size_t, std::size_t i) {
        sum.data[i] += share * values[i] * values[i];
      });
    }
  }
  return sum.columns(0, slice_size);
}

} // namespace UQDeepONet
