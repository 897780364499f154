#pragma once

#include <uqdeeponet/surrogate/reduction/output_basis.h>

namespace UQDeepONet {

/// An output basis laid out for queries. The fields that it returns live in memory of the calling
/// thread, until its next call.
class CompiledBasis {
public:
  explicit CompiledBasis(const OutputBasis &basis);

  /// The first half of the work, which several queries share: one row of cores per row of
  /// coefficients.
  MatrixView<const float> cores(MatrixView<const float> coefficients) const;

  /// The field of one row of cores.
  MatrixView<const float> field(Span<const float> core) const;

  /// The mean square of the fields of the rows, from the leading modes and profiles. It spoils no
  /// result of cores().
  MatrixView<const float> variance(MatrixView<const float> deviations) const;

private:
  void expand(MatrixView<const float> coefficients, std::size_t n_slabs,
              MatrixView<float> result) const;

  /// The modes' columns in blocks that stream from memory: one per profile, if there are any.
  std::vector<Matrix<float>> slabs;
  std::size_t slab_width;
  /// First-axis coordinates x profiles; empty if the basis is not factored.
  Matrix<float> profiles;
  std::size_t slice_size;
  std::size_t n_deviation_modes;
  std::size_t n_deviation_slabs;
};

} // namespace UQDeepONet
