#pragma once

#include <uqdeeponet/surrogate/recipes/training_set.h>

namespace UQDeepONet {

/// Single precision resolves no smaller relative error, so no truncation aims lower.
inline constexpr double least_error = 1e-6;

/// A network output of one stands for this share of a typical target. Below one, an untrained
/// network starts closer to zero, and less of it has to be unlearnt.
inline constexpr double output_share = 0.3;

/// A model that lacks only its networks and bases, and the data that those networks are to fit.
struct Draft {
  Model model;
  std::shared_ptr<const TrainingData> data;
  /// The relative error that a norm loss of 1 stands for.
  double error_per_loss = 1;
};

/// Poses the outputs as a problem for the networks: with a POD trunk or with a learned one.
class Regression {
public:
  virtual ~Regression() = default;

  /// The relative validation error with networks that put out zero.
  virtual double baseline_error() const = 0;

  /// The least input rank that is known to do no harm.
  virtual std::size_t least_input_rank() const { return 1; }

  /// Fills in `draft.model.components` and the data's outputs. The data hold the features already.
  /// `allowed_loss` is the relative error that truncation may add.
  virtual void pose(Draft &draft, TrainingData &data, double allowed_loss) const = 0;

  /// For a model with trained networks: orthonormal fields that span one component. Makes the
  /// model's coefficients refer to them.
  virtual Matrix<double> span_outputs(Model &model, std::size_t component,
                                      const TrainingData &data) const = 0;
};

class InputReduction;

/// The trunk is the outputs' principal components, and the networks fit what a linear term leaves.
std::unique_ptr<Regression> pod_regression(const TrainingSet &set, const InputReduction &inputs,
                                           const SurrogateSettings &settings);

/// The trunk is a network of the coordinates, with `n_latent` outputs per component.
std::unique_ptr<Regression> trunk_regression(const TrainingSet &set,
                                             const SurrogateSettings &settings, int n_latent);

} // namespace UQDeepONet
