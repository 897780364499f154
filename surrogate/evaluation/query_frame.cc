#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/vectorized.h>
#include <uqdeeponet/surrogate/evaluation/query_frame.h>

#include <algorithm>

namespace UQDeepONet {
namespace {

/// Rolls a canonical field back: output[i] = value(field[j], j) for the j that lands on i.
template <class Value>
void roll_back(const Layout &layout, std::size_t component, const Transform &transform,
               MatrixView<const float> field, Span<double> output, const Value &value) {
  const GridMove move = GridMove::of_output(layout, component, transform.inverse());
  double *const start = &output[component * layout.output_points.size()];
  vectorized([&](auto) {
    const Value local = value;
    move.for_each_run([&](std::size_t to, std::size_t from, std::size_t count, long /*step*/) {
      const float *source = &field(from / field.n_columns, from % field.n_columns);
#pragma omp simd
      for (std::size_t i = 0; i < count; ++i)
        start[to + i] = local(source[i], from + i);
    });
  });
}

} // namespace

QueryFrame::QueryFrame(const Model &model) : model(model), form(model.layout) {
  for (const Component &part : model.components) {
    std::vector<double> level = part.offset;
    for (std::size_t i = 0; i < level.size() && model.errors_about_mean; ++i)
      level[i] -= part.mean[i];
    Offset offset{part.basis.coefficients(level)};
    const Matrix<double> inside =
        part.basis.fields(as_row(Span<const double>(offset.coefficients)));
    offset.outside_squared = std::pow(distance(inside, level), 2);
    offsets.push_back(std::move(offset));
  }
}

Transform QueryFrame::enter(Span<const double> input, Span<double> scratch, Span<float> features,
                            Assessment &assessment) const {
  assessment = {};
  if (!std::isfinite(norm(input))) {
    std::ranges::fill(features, 0.F);
    return {};
  }
  const Transform transform = form.find(input);
  transform_input(model.layout, transform, input, scratch);
  assessment = {0, model.input.apply(scratch, features)};
  assessment.guards[Guard::outside_basis] =
      std::max(assessment.guards[Guard::outside_basis], form.seam_mismatch(input));
  assessment.near_failure = model.failures.is_nearest(features);
  return transform;
}

void QueryFrame::assess(std::size_t component, Span<const float> mean_coefficients, double variance,
                        Assessment &assessment) const {
  const Component &part = model.components[component];
  const Offset &offset = offsets[component];
  double squared_norm = offset.outside_squared;
  for (std::size_t k = 0; k < offset.coefficients.size(); ++k) {
    const double coefficient = offset.coefficients[k] + part.scale * mean_coefficients[k];
    squared_norm += coefficient * coefficient;
  }
  assessment.score =
      std::isfinite(squared_norm + variance)
          ? std::max(assessment.score, part.scale * std::sqrt(variance) /
                                           std::max(std::sqrt(squared_norm), part.error_floor))
          : std::numeric_limits<double>::infinity();
}

void QueryFrame::write_mean(std::size_t component, const Transform &transform,
                            MatrixView<const float> field, Span<double> output) const {
  const double *offset = model.components[component].offset.data();
  const double scale = model.components[component].scale;
  roll_back(model.layout, component, transform, field, output,
            [=](float value, std::size_t point) { return offset[point] + scale * value; });
}

void QueryFrame::write_deviation(std::size_t component, const Transform &transform,
                                 MatrixView<const float> variance, Span<double> output) const {
  const double scale = model.components[component].scale;
  roll_back(model.layout, component, transform, variance, output,
            [=](float value, std::size_t /*point*/) { return scale * std::sqrt(value); });
}

} // namespace UQDeepONet
