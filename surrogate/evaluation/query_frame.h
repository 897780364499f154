#pragma once

#include <uqdeeponet/surrogate/gate/gate.h>
#include <uqdeeponet/surrogate/model/model.h>
#include <uqdeeponet/surrogate/reduction/symmetry.h>

namespace UQDeepONet {

/// Where a batch of queries puts its results, one row each. Means and deviations are written only
/// for queries that the gate accepts, and may be empty to skip their cost.
struct Predictions {
  Span<Assessment> assessments;
  MatrixView<double> means = {};
  MatrixView<double> deviations = {};
};

/// What every way of evaluating a model does before and after the networks: into canonical form and
/// features, from coefficients to a score, and from single-precision fields back to the caller's.
/// Nothing here allocates.
class QueryFrame {
public:
  /// The model must outlive this object.
  explicit QueryFrame(const Model &model);

  /// Fills `features`, starts the assessment, and returns the transform to canonical form.
  /// `scratch` has the input's size.
  Transform enter(Span<const double> input, Span<double> scratch, Span<float> features,
                  Assessment &assessment) const;

  /// Adds one component to the assessment. `variance` is the sum over its modes.
  void assess(std::size_t component, Span<const float> mean_coefficients, double variance,
              Assessment &assessment) const;

  /// The rows of a field follow one another; they split it between grid lines or are contiguous.
  void write_mean(std::size_t component, const Transform &transform, MatrixView<const float> field,
                  Span<double> output) const;
  void write_deviation(std::size_t component, const Transform &transform,
                       MatrixView<const float> variance, Span<double> output) const;

private:
  /// A component's offset, less its mean if errors are about that, split by its basis.
  struct Offset {
    std::vector<double> coefficients;
    double outside_squared = 0;
  };

  const Model &model;
  CanonicalForm form;
  std::vector<Offset> offsets;
};

} // namespace UQDeepONet
