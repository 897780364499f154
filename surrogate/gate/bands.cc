#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/base/random.h>
#include <uqdeeponet/surrogate/base/vectorized.h>
#include <uqdeeponet/surrogate/evaluation/comparison.h>
#include <uqdeeponet/surrogate/gate/bands.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace UQDeepONet {
namespace {

constexpr std::size_t n_steps = 1000;

double root_mean_square(Span<const double> values) {
  return norm(values) / std::sqrt(static_cast<double>(values.size()));
}

double unit_width(double deviation, double typical_error, double size) {
  return std::sqrt(deviation * deviation + std::pow(typical_error * size, 2));
}

std::vector<double> median_errors(const CompiledModel &model, const Samples &samples,
                                  std::size_t n_samples) {
  const std::size_t n_values = samples.outputs.n_columns();
  const std::size_t n = samples.outputs.n_columns() / model.model().components.size();
  Matrix<float> errors(n_samples, n_values);
  parallel_for("typical errors", n_samples, [&](std::size_t i) {
    const std::vector<double> mean = Comparison(model, samples, i, false).mean;
    for (std::size_t first = 0; first < n_values; first += n) {
      const double size = root_mean_square(Span<const double>(mean).subspan(first, n));
      for (std::size_t j = first; j < first + n && size > 0; ++j)
        errors(i, j) = static_cast<float>(std::abs(mean[j] - samples.outputs(i, j)) / size);
    }
  });
  std::vector<double> medians(n_values);
  parallel_for_blocks("medians", n_values, 1024, [&](std::size_t first, std::size_t count) {
    std::vector<float> column(n_samples);
    for (std::size_t j = first; j < first + count; ++j) {
      for (std::size_t i = 0; i < n_samples; ++i)
        column[i] = errors(i, j);
      const auto middle = column.begin() + static_cast<long>(n_samples / 2);
      std::nth_element(column.begin(), middle, column.end());
      medians[j] = *middle;
    }
  });
  // Samples with their own points share only a level.
  for (std::size_t first = 0; first < n_values && !samples.aligned(); first += n)
    std::fill_n(&medians[first], n,
                std::accumulate(&medians[first], &medians[first] + n, 0.) / static_cast<double>(n));
  return medians;
}

/// Which output values differ between the samples by more than rounding.
std::vector<bool> varying_values(const Matrix<double> &outputs, std::size_t n_components) {
  std::vector<double> ranges(outputs.n_columns());
  for (std::size_t i = 1; i < outputs.n_rows(); ++i)
    for (std::size_t j = 0; j < ranges.size(); ++j)
      ranges[j] = std::max(ranges[j], std::abs(outputs(i, j) - outputs(0, j)));
  const std::size_t n = ranges.size() / n_components;
  std::vector<bool> varies;
  for (std::size_t c = 0; c < n_components; ++c) {
    const Span<const double> part = Span<const double>(ranges).subspan(c * n, n);
    const double widest = *std::ranges::max_element(part);
    for (const double range : part)
      varies.push_back(range >= 1e-9 * widest);
  }
  return varies;
}

} // namespace

void Bands::half_widths(double coverage, Span<const double> mean, Span<const double> deviation,
                        Span<double> widths) const {
  if (empty()) {
    std::ranges::fill(widths, std::numeric_limits<double>::infinity());
    return;
  }
  const std::size_t n = mean.size() / multiples.n_rows();
  const auto step = static_cast<std::size_t>(
      std::ceil(coverage * static_cast<double>(multiples.n_columns() - 1) - 1e-9));
  for (std::size_t c = 0; c < multiples.n_rows(); ++c) {
    const double size = root_mean_square(mean.subspan(c * n, n));
    const double multiple = multiples(c, step);
    const double *typical = &typical_errors[c * typical_errors.size() / multiples.n_rows()];
    // At a sample's own points, the typical error is one level.
    const std::size_t stride = typical_errors.size() == mean.size() ? 1 : 0;
    host_for_each(std::size_t{1}, n, [=](std::size_t, std::size_t j) {
      widths[c * n + j] = multiple * unit_width(deviation[c * n + j], typical[stride * j], size);
    });
  }
}

Bands calibrate_bands(const CompiledModel &model, const Samples &samples) {
  if (samples.size() < 20)
    return {};
  // The samples that shape the bands must not also scale them.
  const std::size_t n_shaping = std::min<std::size_t>(samples.size() / 5, 100);
  const std::size_t n_scaling = std::min<std::size_t>(samples.size() - n_shaping, 4000);
  const std::size_t n_components = model.model().components.size();
  const std::size_t n = samples.outputs.n_columns() / model.model().components.size();
  Bands bands{median_errors(model, samples, n_shaping), Matrix<double>(n_components, n_steps + 1)};

  const std::vector<bool> varies = varying_values(samples.outputs, n_components);
  std::vector<std::vector<std::size_t>> varying(n_components);
  for (std::size_t j = 0; j < varies.size(); ++j)
    if (varies[j])
      varying[j / n].push_back(j);

  // Random points of each sample stand for all of them.
  constexpr std::size_t n_picks = 256;
  Matrix<double> ratios(n_components, n_scaling * n_picks);
  parallel_for("band ratios", n_scaling, [&](std::size_t i) {
    const Comparison found(model, samples, n_shaping + i, true);
    const std::vector<double> &mean = found.mean;
    const RandomKey key = RandomKey(0, Stream::sketch)[i];
    for (std::size_t c = 0; c < n_components; ++c) {
      const double size = root_mean_square(Span<const double>(mean).subspan(c * n, n));
      for (std::size_t k = 0; k < n_picks; ++k) {
        const std::size_t j = varying[c][key[k].below(static_cast<int>(varying[c].size()))];
        const double error = std::abs(mean[j] - samples.outputs(n_shaping + i, j));
        const double width = unit_width(found.deviation[j], bands.typical_errors[j], size);
        ratios(c, i * n_picks + k) = error / std::max(width, 1e-30 * error + 1e-300);
      }
    }
  });

  // Conformal risk control counts one more sample, which no band covers.
  const double inflation = static_cast<double>(n_scaling + 1) / static_cast<double>(n_scaling);
  for (std::size_t c = 0; c < n_components; ++c) {
    const Span<double> sorted = ratios.row(c);
    std::ranges::sort(sorted);
    for (std::size_t step = 0; step <= n_steps; ++step) {
      const double level = std::min(inflation * static_cast<double>(step) / n_steps, 1.);
      bands.multiples(c, step) = sorted[static_cast<std::size_t>(
          std::ceil(level * static_cast<double>(sorted.size() - 1)))];
    }
  }
  if (!samples.aligned()) {
    const std::vector<double> levels = std::exchange(bands.typical_errors, {});
    for (std::size_t c = 0; c < n_components; ++c)
      bands.typical_errors.insert(bands.typical_errors.end(),
                                  model.model().layout.output_points.size(), levels[c * n]);
  }
  return bands;
}

std::vector<double> band_coverage(const CompiledModel &model, const Bands &bands,
                                  const Samples &samples, const std::vector<double> &nominal) {
  const std::vector<bool> flags = varying_values(samples.outputs, model.model().components.size());
  const std::vector<double> varies(flags.begin(), flags.end());
  Matrix<double> counts(std::min<std::size_t>(samples.size(), 2000), nominal.size());
  parallel_for("band coverage", counts.n_rows(), [&](std::size_t i) {
    const Comparison found(model, samples, i, true);
    std::vector<double> covered(varies.size());
    for (std::size_t k = 0; k < nominal.size(); ++k) {
      bands.half_widths(nominal[k], found.mean, found.deviation, covered);
      for (std::size_t j = 0; j < covered.size(); ++j)
        covered[j] = std::abs(found.mean[j] - found.truth[j]) <= covered[j] ? 1 : 0;
      counts(i, k) = dot(covered, varies);
    }
  });
  std::vector<double> shares(nominal.size());
  for (std::size_t i = 0; i < counts.size(); ++i)
    shares[i % shares.size()] += counts.data()[i];
  scale(Span<double>(shares), 1 / (static_cast<double>(counts.n_rows()) * dot(varies, varies)));
  return shares;
}

} // namespace UQDeepONet
