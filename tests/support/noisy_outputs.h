#pragma once

#include <uqdeeponet/surrogate/gate/bands.h>
#include <uqdeeponet/tests/support/problems.h>

namespace UQDeepONet {

/// Adds independent noise, whose deviation is that share of each output's root mean square.
inline Samples with_noise(Samples samples, double share, std::uint64_t seed) {
  const Matrix<double> noise =
      random_matrix<double>(samples.size(), samples.outputs.n_columns(), seed);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double size =
        norm(samples.outputs.row(i)) / std::sqrt(static_cast<double>(noise.n_columns()));
    for (std::size_t j = 0; j < noise.n_columns(); ++j)
      samples.outputs(i, j) += share * size * noise(i, j);
  }
  return samples;
}

/// Of a model that has seen only noisy outputs.
struct NoiseResult {
  /// Against the clean outputs.
  double error = 0;
  /// Of the 95% bands: the share of noisy values within, and their norm over the output's.
  double coverage = 0;
  double half_width = 0;
};

inline NoiseResult learn_with_noise(const Layout &layout, const SurrogateSettings &settings,
                                    const Samples &training, const Samples &calibration,
                                    const Samples &test, double share) {
  const CompiledModel model(train_quietly(with_noise(training, share, 1), layout, settings));
  const Bands bands = calibrate_bands(model, with_noise(calibration, share, 2));
  NoiseResult result{mean_error(model.model(), test),
                     band_coverage(model, bands, with_noise(test, share, 3), {0.95})[0]};
  AllAnswers answers(model, test.inputs);
  for (std::size_t i = 0; i < test.size(); ++i) {
    const Span<double> widths = answers.deviations.row(i);
    bands.half_widths(0.95, answers.means.row(i), widths, widths);
    result.half_width +=
        norm(widths) / norm(test.outputs.row(i)) / static_cast<double>(test.size());
  }
  return result;
}

} // namespace UQDeepONet
