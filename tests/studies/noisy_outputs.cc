// Trains and calibrates on outputs with 1% and 5% of noise.

#include <uqdeeponet/tests/studies/study.h>
#include <uqdeeponet/tests/support/noisy_outputs.h>

namespace UQDeepONet {
namespace {

void add_noise(const Problem &problem) {
  const Settings &settings = problem.settings;
  for (const double share : {0.01, 0.05}) {
    const NoiseResult result =
        learn_with_noise(problem.layout, settings.surrogate,
                         samples_of(problem, SampleSet::training, settings.n_training),
                         samples_of(problem, SampleSet::calibration, settings.n_calibration),
                         samples_of(problem, SampleSet::test, settings.n_test), share);
    std::cout << "Noise " << 100 * share << "%: error " << 100 * result.error << "%, half-width "
              << 100 * result.half_width << "%, coverage " << 100 * result.coverage << "%"
              << std::endl;
  }
}

} // namespace
} // namespace UQDeepONet

int main(int argc, char **argv) {
  return UQDeepONet::run_study(argc, argv, UQDeepONet::add_noise);
}
