#include <uqdeeponet/surrogate/base/interpolation.h>
#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/base/vectorized.h>
#include <uqdeeponet/surrogate/evaluation/at_points.h>
#include <uqdeeponet/surrogate/evaluation/query_frame.h>

#include <numeric>

namespace UQDeepONet {
namespace {

/// For a block of points in the canonical frame: per component, points x members.
using MemberValues = std::function<std::vector<Matrix<double>>(MatrixView<const double>)>;

MemberValues learned_trunk_values(const Model &model, const Matrix<float> &features) {
  std::vector<Matrix<float>> branches;
  branches.reserve(model.n_members());
  for (std::size_t m = 0; m < model.n_members(); ++m)
    branches.push_back(model.branch.evaluate(m, features));
  return [&model, branches](MatrixView<const double> points) {
    std::vector values(model.components.size(), Matrix<double>(points.n_rows, model.n_members()));
    const Matrix<float> inputs = model.trunk_features(points);
    for (std::size_t m = 0; m < model.n_members(); ++m) {
      const Matrix<float> trunk = model.trunk.evaluate(m, inputs);
      for (std::size_t c = 0; c < values.size(); ++c) {
        const Component &part = model.components[c];
        const float *b = &branches[m](0, part.first_output);
        const MatrixView<const float> t = trunk.view().columns(part.first_output, part.n_outputs);
        host_sum_rows<double>(
            t.n_rows, t.n_columns, [=](std::size_t i, std::size_t k) { return b[k] * t(i, k); },
            [&](std::size_t i, double sum) {
              values[c](i, m) = part.offset[0] + part.scale * sum;
            });
      }
    }
    return values;
  };
}

/// The grid points around `point`, with their weights.
void tensor_stencil(const Layout &layout, Span<const double> point,
                    std::vector<std::pair<std::size_t, double>> &terms) {
  terms.assign(1, {0, 1.});
  for (std::size_t d = 0; d < point.size(); ++d) {
    const Axis &axis = layout.output_points.axes[d];
    std::size_t n_cells = 0;
    for (const Symmetry &symmetry : layout.symmetries)
      n_cells = symmetry.output_axis == d ? symmetry.n_output_cells : n_cells;
    const Stencil stencil = n_cells > 0 ? periodic_cubic_stencil(axis, n_cells, point[d])
                                        : cubic_stencil(axis, point[d]);
    const std::size_t n = terms.size();
    terms.resize(4 * n);
    for (std::size_t k = 4; k-- > 0;)
      for (std::size_t i = 0; i < n; ++i)
        terms[k * n + i] = {terms[i].first * axis.size() + stencil.indices[k],
                            terms[i].second * stencil.weights[k]};
  }
}

MemberValues pod_values(const Model &model, const Matrix<float> &features) {
  const Points &grid = model.layout.output_points;
  UQDEEPONET_REQUIRE(!grid.scattered, "A POD trunk on scattered points answers only at those "
                                      "points. Train with the learned trunk to ask elsewhere.");
  std::vector<Matrix<double>> coefficients;
  coefficients.reserve(model.components.size());
  for (const Component &part : model.components)
    coefficients.emplace_back(model.n_members(), part.basis.n_modes());
  for (std::size_t m = 0; m < model.n_members(); ++m) {
    const std::vector<Matrix<double>> member = model.coefficients(m, features);
    for (std::size_t c = 0; c < member.size(); ++c)
      assign(coefficients[c].view().rows(m, 1), member[c].view());
  }
  std::vector on_grid(coefficients.size(), Matrix<double>(grid.size(), model.n_members()));
  for (std::size_t c = 0; c < coefficients.size(); ++c) {
    const Component &part = model.components[c];
    const Matrix<double> fields = part.basis.fields(coefficients[c]);
    for (std::size_t i = 0; i < grid.size(); ++i)
      for (std::size_t m = 0; m < model.n_members(); ++m)
        on_grid[c](i, m) = part.offset[i] + part.scale * fields(m, i);
  }

  return [&model, on_grid = std::move(on_grid)](MatrixView<const double> points) {
    std::vector values(on_grid.size(), Matrix<double>(points.n_rows, model.n_members()));
    std::vector<std::pair<std::size_t, double>> terms;
    for (std::size_t i = 0; i < points.n_rows; ++i) {
      tensor_stencil(model.layout, points.row(i), terms);
      for (std::size_t c = 0; c < values.size(); ++c)
        for (const auto &[index, weight] : terms)
          for (std::size_t m = 0; m < values[c].n_columns(); ++m)
            values[c](i, m) += weight * on_grid[c](index, m);
    }
    return values;
  };
}

Matrix<double> canonical_points(const Layout &layout, const Transform &transform,
                                MatrixView<const double> points) {
  Matrix<double> moved(points);
  UQDEEPONET_REQUIRE(all_finite(moved), "A point's coordinates are not finite.");
  for (std::size_t s = 0; s < layout.symmetries.size(); ++s) {
    const Symmetry &symmetry = layout.symmetries[s];
    const Axis &axis = layout.output_points.axes[symmetry.output_axis];
    const double period = spacing(axis) * static_cast<double>(symmetry.n_output_cells);
    for (std::size_t i = 0; symmetry.periodic() && i < moved.n_rows(); ++i) {
      double &x = moved(i, symmetry.output_axis);
      const double turns =
          (x - axis.coordinates[0]) / period -
          static_cast<double>(transform.shifts[s]) / static_cast<double>(symmetry.n_input_cells);
      x = axis.coordinates[0] + period * (turns - std::floor(turns));
    }
  }
  return moved;
}

} // namespace

PointValues predict_at_points(const Model &model, Span<const double> input,
                              MatrixView<const double> points) {
  const Layout &layout = model.layout;
  UQDEEPONET_REQUIRE(input.size() == layout.n_inputs(),
                     "The input has {} values, but the model takes {}.", input.size(),
                     layout.n_inputs());
  UQDEEPONET_REQUIRE(points.n_columns == layout.output_points.dimension(),
                     "A point has {} coordinates, but the model takes {}.", points.n_columns,
                     layout.output_points.dimension());
  std::vector<double> scratch(input.size());
  Matrix<float> features(1, model.input.n_features());
  Assessment assessment;
  const Transform transform = QueryFrame(model).enter(input, scratch, features, assessment);
  UQDEEPONET_REQUIRE(std::isfinite(assessment.score), "The input is not finite.");

  const MemberValues member_values = model.has_learned_trunk()
                                         ? learned_trunk_values(model, features)
                                         : pod_values(model, features);
  const Matrix<double> zeros(model.components.size(), points.n_rows);
  PointValues result{zeros, zeros};
  parallel_for_blocks("points", points.n_rows, 1024, [&](std::size_t first, std::size_t count) {
    std::vector<Matrix<double>> values =
        member_values(canonical_points(layout, transform, points.rows(first, count)));
    const auto n_members = static_cast<double>(model.n_members());
    for (std::size_t c = 0; c < values.size(); ++c)
      for (std::size_t i = 0; i < count; ++i) {
        const Span<double> members = values[c].row(i);
        const double mean = std::accumulate(members.begin(), members.end(), 0.) / n_members;
        for (double &value : members)
          value -= mean;
        result.mean(c, first + i) = mean;
        result.deviation(c, first + i) = norm(members) / std::sqrt(n_members);
      }
  });
  return result;
}

std::vector<double> interpolate_output(const Layout &layout, Span<const double> output,
                                       MatrixView<const double> points) {
  UQDEEPONET_REQUIRE(!layout.output_points.scattered,
                     "Samples with their own points need a model on a grid.");
  const std::size_t n = layout.output_points.size();
  std::vector<double> values(layout.components.size() * points.n_rows);
  std::vector<std::pair<std::size_t, double>> terms;
  for (std::size_t i = 0; i < points.n_rows; ++i) {
    tensor_stencil(layout, points.row(i), terms);
    for (std::size_t c = 0; c < layout.components.size(); ++c)
      for (const auto &[index, weight] : terms)
        values[c * points.n_rows + i] += weight * output[c * n + index];
  }
  return values;
}

} // namespace UQDeepONet
