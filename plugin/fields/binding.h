#pragma once

#include <uqdeeponet/plugin/fields/space.h>

#include <mutex>

namespace UQDeepONet {

/// One argument on the mesh of one moment. It never changes.
class Bound : public Transfer {
public:
  /// `points` is null for numbers.
  Bound(const Space &space, std::shared_ptr<const ScatteredPoints> points, bool is_result);

  Ranks ranks;
  unsigned n_components;
  std::shared_ptr<const ScatteredPoints> points;
  SparseMap from_points;

  /// The caller's vector, of which each rank has filled its own places, as all the entries.
  /// Collective.
  void gather(std::vector<double> &places) const;

  /// The other way, with the constraints applied last. Collective.
  void scatter(std::vector<double> &entries, Constraining how) const;

  /// Guard::detail: the largest mean, over the entries around one sensor, of what the sensors fail
  /// to predict, over the range of the input. Infinite if an entry is not finite.
  double detail(Span<const double> entries, Span<const double> values) const;

  /// The relative error, in the worst component, of the vector that these values become.
  /// Collective.
  double received_error(Span<const double> values, Span<const double> true_entries,
                        double least_root_mean_square) const;

  /// Whether the mesh, its numbering and its element are still the same, on this rank.
  bool is_current(const Space &space) const;

private:
  /// Two means for each sensor: the plain one, and one with random signs for what would cancel.
  SparseMap patch_means;
  SparseMap expected_means;
  std::vector<char> state;
};

/// An argument with the model's points, which follows the caller's mesh.
class Binding {
public:
  /// `points` is empty for numbers.
  Binding(std::shared_ptr<const Space> space, Matrix<double> points, bool is_result);

  /// Collective. Any number of threads may call it, while none changes the mesh.
  std::shared_ptr<const Bound> now() const;

private:
  std::shared_ptr<const Space> space;
  std::shared_ptr<const ScatteredPoints> points;
  bool is_result;
  mutable std::mutex mutex;
  mutable std::shared_ptr<const Bound> latest;
};

} // namespace UQDeepONet
