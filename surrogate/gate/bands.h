#pragma once

#include <uqdeeponet/surrogate/evaluation/compiled_model.h>

namespace UQDeepONet {

/// Conformal pointwise bands. The half-width at a point is a calibrated multiple of the hypotenuse
/// of the ensemble's deviation and of the typical error there, which holds what the members share:
/// truncation, and noise in the outputs.
struct Bands {
  /// For each output value, the median error over the root mean square of its component's answer.
  std::vector<double> typical_errors;
  /// For each component, the multiples for evenly spaced coverages from 0 to 1.
  Matrix<double> multiples;

  bool empty() const { return multiples.empty(); }

  /// Bands about `mean` that hold the solver's value in the share `coverage` of cases, on average
  /// over inputs and over the points whose value varies. Infinite if nothing was calibrated.
  void half_widths(double coverage, Span<const double> mean, Span<const double> deviation,
                   Span<double> widths) const;
};

/// From samples that the model has not seen. Empty for fewer than 20 of them.
Bands calibrate_bands(const CompiledModel &model, const Samples &samples);

/// For each nominal coverage, the share of the solver's values that lie within the bands, on
/// average over the samples and over the points that vary.
std::vector<double> band_coverage(const CompiledModel &model, const Bands &bands,
                                  const Samples &samples, const std::vector<double> &nominal);

} // namespace UQDeepONet
