#pragma once

#include <uqdeeponet/surrogate/recipes/training_set.h>

namespace UQDeepONet {

/// An input map, and the features that it gives every row of a training set.
struct ReducedInputs {
  InputMap map;
  Matrix<float> features;
};

/// The principal components of the training inputs, from which input maps of any rank are cut.
class InputReduction {
public:
  /// To standardize is to centre the inputs, and to give each input function the same weight.
  InputReduction(const TrainingSet &set, bool standardize, std::size_t max_rank);

  std::size_t full_rank() const { return full.basis.n_rows(); }

  /// The rank that loses this share of a validation input.
  std::size_t rank_for(double loss) const;

  /// Features are principal components, divided by their deviation to the power `whitening`. With
  /// no whitening given they are the sensors, and the basis serves only the guard.
  ReducedInputs reduce(std::size_t rank, std::optional<double> whitening) const;

private:
  const TrainingSet &set;
  InputMap full;

  /// The validation rows' coefficients, relative to their norms.
  Matrix<double> validation_shares;
};

} // namespace UQDeepONet
