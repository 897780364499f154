#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/recipes/training_set.h>

#include <algorithm>
#include <numeric>

namespace UQDeepONet {
namespace {

constexpr std::size_t min_samples = 4;

void check_samples(const Samples &samples, const Layout &layout) {
  UQDEEPONET_REQUIRE(samples.size() >= min_samples,
                     "Training needs at least {} samples, but has {}.", min_samples,
                     samples.size());
  UQDEEPONET_REQUIRE(samples.inputs.n_columns() == layout.n_inputs(),
                     "Each input has {} values, but the layout has {} sensors.",
                     samples.inputs.n_columns(), layout.n_inputs());
  const std::size_t dimension = layout.output_points.dimension();
  const std::size_t n_points =
      samples.aligned() ? layout.output_points.size() : samples.points.n_columns() / dimension;
  UQDEEPONET_REQUIRE(
      samples.aligned() || (samples.points.n_rows() == samples.size() &&
                            samples.points.n_columns() == n_points * dimension),
      "Unaligned samples need one row of points each, with {} coordinates per point.", dimension);
  UQDEEPONET_REQUIRE(samples.outputs.n_rows() == samples.size() &&
                         samples.outputs.n_columns() == n_points * layout.components.size(),
                     "Expected {} outputs of {} values, but found {} of {}.", samples.size(),
                     n_points * layout.components.size(), samples.outputs.n_rows(),
                     samples.outputs.n_columns());
  for (std::size_t i = 0; i < samples.size(); ++i)
    UQDEEPONET_REQUIRE(all_finite(samples.inputs.row(i)) && all_finite(samples.outputs.row(i)) &&
                           (samples.aligned() || all_finite(samples.points.row(i))),
                       "Sample {} holds a value that is not finite.", i);
}

/// The median of the positive values, or 1 if there are none.
double typical(std::vector<double> values) {
  std::erase(values, 0.);
  std::ranges::sort(values);
  return values.empty() ? 1 : values[values.size() / 2];
}

/// Where a point of one sample is not that of the next, or is moved, a component has one level.
Matrix<double> mean_outputs(const Samples &samples, std::size_t count, const Layout &layout) {
  Matrix<double> means(layout.components.size(),
                       samples.outputs.n_columns() / layout.components.size());
  for (std::size_t i = 0; i < count; ++i)
    for (std::size_t j = 0; j < means.size(); ++j)
      means.data()[j] += samples.outputs(i, j) / static_cast<double>(count);
  for (std::size_t c = 0; c < means.n_rows() && (!samples.aligned() || !layout.symmetries.empty());
       ++c) {
    const Span<double> mean = means.row(c);
    std::ranges::fill(mean, std::accumulate(mean.begin(), mean.end(), 0.) /
                                static_cast<double>(mean.size()));
  }
  return means;
}

} // namespace

std::size_t n_held_out(std::size_t n_samples, const SurrogateSettings &settings) {
  return std::clamp<std::size_t>(
      std::lround(settings.validation_share * static_cast<double>(n_samples)), 1, n_samples - 2);
}

TrainingSet::TrainingSet(const Samples &samples, const Layout &layout,
                         const SurrogateSettings &settings)
    : samples(samples), layout(layout) {
  check_samples(samples, layout);
  const std::size_t n_trained = samples.size() - n_held_out(samples.size(), settings);
  means = mean_outputs(samples, n_trained, layout);
  const CanonicalForm form(layout);
  norms = Matrix<double>(samples.size(), n_components());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const bool trains = i < n_trained;
    for (const Transform &transform : form.variants(samples.inputs.row(i), trains))
      rows.push_back({i, transform});
    if (trains)
      first_validation = rows.size();
    for (std::size_t c = 0; c < n_components(); ++c)
      norms(i, c) = settings.errors_about_mean
                        ? distance(unmoved_output(rows.size() - 1, c), means.row(c))
                        : norm(unmoved_output(rows.size() - 1, c));
  }

  for (std::size_t c = 0; c < n_components(); ++c) {
    std::vector<double> column(samples.size());
    for (std::size_t i = 0; i < column.size(); ++i)
      column[i] = norms(i, c);
    const double usual = typical(column);
    floors.push_back(settings.error_floor
                         ? *settings.error_floor * std::sqrt(static_cast<double>(n_points()))
                         : 1e-6 * usual);
    // No answer comes within a tolerance of so small a floor, and at the floor's weight a few
    // solutions that vanish would outweigh all others.
    if (!settings.error_floor && *std::ranges::max_element(column) > 0)
      for (std::size_t i = 0; i < column.size(); ++i)
        norms(i, c) = column[i] < floors[c] ? usual : column[i];
  }
}

std::vector<std::size_t> TrainingSet::spread_rows(std::size_t limit) const {
  std::vector<std::size_t> picks(std::min(limit, n_training()));
  const auto stride = static_cast<int>(n_training() / picks.size());
  for (std::size_t i = 0; i < picks.size(); ++i)
    picks[i] = i * n_training() / picks.size() + RandomKey(0, Stream::sketch)[i].below(stride);
  return picks;
}

void TrainingSet::input(std::size_t row, Span<double> values) const {
  transform_input(layout, rows[row].transform, samples.inputs.row(rows[row].sample), values);
}

void TrainingSet::output(std::size_t row, std::size_t component, Span<double> values) const {
  const Span<const double> solved = unmoved_output(row, component);
  if (samples.aligned())
    GridMove::of_output(layout, component, rows[row].transform).apply(solved, values);
  else
    std::ranges::copy(solved, values.begin());
}

Span<const double> TrainingSet::unmoved_output(std::size_t row, std::size_t component) const {
  return samples.outputs.row(rows[row].sample).subspan(component * n_points(), n_points());
}

Component TrainingSet::raw_component(std::size_t component) const {
  Component part;
  const std::size_t n_grid_points = layout.output_points.size();
  part.error_floor = floors[component] * std::sqrt(static_cast<double>(n_grid_points) /
                                                   static_cast<double>(n_points()));
  part.offset.assign(n_grid_points, 0);
  part.mean.assign(means.row(component).begin(), means.row(component).end());
  part.mean.resize(n_grid_points, means(component, 0));
  return part;
}

Component TrainingSet::centred_component(std::size_t component, bool constant_offset) const {
  // These weights give the offset that is best in relative error.
  std::vector<double> mean(n_points());
  std::vector<double> values(n_points());
  double total_weight = 0;
  const std::vector<std::size_t> picks = spread_rows(2048);
  for (const std::size_t row : picks) {
    const double weight = std::pow(floors[component] / reference_norm(row, component), 2);
    total_weight += weight;
    output(row, component, values);
    for (std::size_t i = 0; i < mean.size(); ++i)
      mean[i] += weight * values[i];
  }
  scale(Span<double>(mean), 1 / total_weight);

  Component part = raw_component(component);
  if (constant_offset) {
    const double level =
        std::accumulate(mean.begin(), mean.end(), 0.) / static_cast<double>(mean.size());
    std::ranges::fill(mean, level);
    std::ranges::fill(part.offset, level);
  } else
    part.offset = mean;

  std::vector<double> variations;
  for (const std::size_t row : picks) {
    output(row, component, values);
    variations.push_back(distance(values, mean));
  }
  const bool varies = *std::ranges::max_element(variations) > 0;
  part.scale = (varies ? typical(variations) : floors[component]) /
               std::sqrt(static_cast<double>(n_points()));
  return part;
}

} // namespace UQDeepONet
