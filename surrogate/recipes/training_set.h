#pragma once

#include <uqdeeponet/surrogate/model/model.h>
#include <uqdeeponet/surrogate/recipes/settings.h>
#include <uqdeeponet/surrogate/reduction/symmetry.h>

namespace UQDeepONet {

/// How many of that many samples, the last ones, form the validation split.
std::size_t n_held_out(std::size_t n_samples, const SurrogateSettings &settings);

/// The samples in canonical form, multiplied by the layout's symmetries and split for validation.
/// A row is made when it is read, so nothing large is copied.
class TrainingSet {
public:
  /// The samples and the layout must outlive this object.
  TrainingSet(const Samples &samples, const Layout &layout, const SurrogateSettings &settings);

  const Samples &samples;
  const Layout &layout;

  std::size_t size() const { return rows.size(); }
  /// The validation rows follow these, and come from other samples.
  std::size_t n_training() const { return first_validation; }
  std::size_t n_validation() const { return size() - first_validation; }
  std::size_t n_components() const { return layout.components.size(); }
  /// Of one sample.
  std::size_t n_points() const { return samples.outputs.n_columns() / n_components(); }

  /// At most `limit` training rows, spread over all samples and their variants: enough for a mean
  /// or a basis, at a cost that stops growing.
  std::vector<std::size_t> spread_rows(std::size_t limit) const;

  void input(std::size_t row, Span<double> values) const;
  void output(std::size_t row, std::size_t component, Span<double> values) const;

  /// The output as solved: for measures that no symmetry changes.
  Span<const double> unmoved_output(std::size_t row, std::size_t component) const;

  /// What the row's error is relative to: its L2 norm, perhaps about the mean, or the floor.
  double reference_norm(std::size_t row, std::size_t component) const {
    return std::max(norms(rows[row].sample, component), floors[component]);
  }

  /// A component with its floor, scale and offset: the weighted mean field, or with
  /// `constant_offset` its mean over the points.
  Component centred_component(std::size_t component, bool constant_offset) const;

  /// A component with its floor, that leaves the outputs as they are.
  Component raw_component(std::size_t component) const;

private:
  struct Row {
    std::size_t sample;
    Transform transform;
  };

  std::vector<Row> rows;
  std::size_t first_validation = 0;
  Matrix<double> norms;
  std::vector<double> floors;
  /// Components x a sample's points.
  Matrix<double> means;
};

} // namespace UQDeepONet
