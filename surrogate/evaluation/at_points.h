#pragma once

#include <uqdeeponet/surrogate/model/model.h>

namespace UQDeepONet {

/// One row per output component, one column per point.
struct PointValues {
  Matrix<double> mean;
  Matrix<double> deviation;
};

/// The ensemble's mean and standard deviation for one input at any points, one per row. A learned
/// trunk is evaluated there; a POD trunk is interpolated cubically within its grid. The gate's
/// promise does not cover these points. Memory grows with the points or the members, not with both.
PointValues predict_at_points(const Model &model, Span<const double> input,
                              MatrixView<const double> points);

/// An output on the layout's grid, at other points: cubically, component by component.
std::vector<double> interpolate_output(const Layout &layout, Span<const double> output,
                                       MatrixView<const double> points);

} // namespace UQDeepONet
