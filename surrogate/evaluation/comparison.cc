#include <uqdeeponet/surrogate/evaluation/at_points.h>
#include <uqdeeponet/surrogate/evaluation/comparison.h>

namespace UQDeepONet {

Comparison::Comparison(const CompiledModel &model, const Samples &samples, std::size_t row,
                       bool with_deviation)
    : mean(model.model().layout.n_outputs()), deviation(with_deviation ? mean.size() : 0),
      truth(samples.outputs.row(row)) {
  assessment = model.predict(samples.inputs.row(row), Gate::open(), mean, deviation);
  if (samples.aligned())
    return;
  const Layout &layout = model.model().layout;
  const std::size_t dimension = layout.output_points.dimension();
  const MatrixView<const double> points{
      samples.points.row(row).data(), samples.points.n_columns() / dimension, dimension, dimension};
  mean = interpolate_output(layout, mean, points);
  if (with_deviation)
    deviation = interpolate_output(layout, deviation, points);
}

} // namespace UQDeepONet
