#pragma once

#include <uqdeeponet/surrogate/base/layout.h>
#include <uqdeeponet/surrogate/model/failures.h>
#include <uqdeeponet/surrogate/model/network.h>
#include <uqdeeponet/surrogate/model/trunk_features.h>
#include <uqdeeponet/surrogate/reduction/input_map.h>
#include <uqdeeponet/surrogate/reduction/output_basis.h>

namespace UQDeepONet {

/// On the layout's output points, a member's answer for one component is
/// offset + scale * coefficients * basis.
struct Component {
  /// Errors are relative to the output's L2 norm, or to this if it is larger.
  double error_floor = 0;
  /// One value per point. With a learned trunk they are all the same.
  std::vector<double> offset;
  double scale = 1;
  /// Of the training outputs, at each point. With symmetries or a learned trunk's own points it is
  /// one level.
  std::vector<double> mean;
  OutputBasis basis;

  /// This component's share of the branch's outputs, and of a learned trunk's.
  std::size_t first_output = 0;
  std::size_t n_outputs = 0;

  /// POD trunk: coefficients = (features, 1) * linear + output_scale * branch outputs.
  Matrix<float> linear;
  float output_scale = 1;

  /// Learned trunk: coefficients = branch outputs * the member's `n_outputs` rows of this, which
  /// hold its trunk in the basis.
  Matrix<float> readout;
};

/// A trained randomized-prior DeepONet ensemble, of either recipe.
struct Model {
  /// Lists only the symmetries that the model uses.
  Layout layout;
  InputMap input;
  Towers branch;
  /// Empty for a POD trunk.
  Towers trunk;
  TrunkFeatures trunk_features;
  std::vector<Component> components;
  Failures failures;
  /// Whether errors and scores are relative to an output's departure from the component's mean.
  bool errors_about_mean = false;
  /// One row per look during training: the step, and the members' mean training and validation
  /// loss.
  Matrix<float> losses;

  std::size_t n_members() const { return branch.weights.n_rows(); }
  bool has_learned_trunk() const { return !trunk.shape.empty(); }

  /// The matrix that takes a member's branch outputs for a component to its coefficients.
  Matrix<double> readout(std::size_t component, std::size_t member) const;

  /// One member's coefficients of each component, one row per row of features.
  std::vector<Matrix<double>> coefficients(std::size_t member,
                                           MatrixView<const float> features) const;

  /// The largest relative L2 error among the components; infinite if it is not a number.
  double error(Span<const double> answer, Span<const double> truth) const {
    return error(answer, truth, errors_about_mean);
  }
  double error(Span<const double> answer, Span<const double> truth, bool about_mean) const;

  /// What errors of this part of an output are relative to. It may lie on a sample's own points.
  double reference_norm(std::size_t component, Span<const double> values, bool about_mean) const;

  /// Throws unless all sizes fit together and all numbers are finite.
  void validate() const;
};

} // namespace UQDeepONet
