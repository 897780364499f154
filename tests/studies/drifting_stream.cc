// An operator that starts from nothing, on 40,000 inputs whose amplitude doubles half-way.

#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/tests/studies/study.h>
#include <uqdeeponet/tests/support/drifting_stream.h>

namespace UQDeepONet {
namespace {

void follow(const Problem &problem) {
  UQDEEPONET_REQUIRE(!std::filesystem::exists(problem.output_directory()),
                     "Name a new Output directory.");
  for (const StreamPhase &phase : ask_drifting_stream(problem, 40000))
    std::cout << "Amplitude " << phase.amplitude << ", after " << phase.n_retrainings
              << " trainings: " << phase.n_queries << " queries, "
              << 100 * phase.n_accepted / phase.n_queries << "% accepted, of which "
              << 100 * phase.n_missed / std::max(phase.n_accepted, 1.) << "% missed\n";
}

} // namespace
} // namespace UQDeepONet

int main(int argc, char **argv) {
  return UQDeepONet::run_study(argc, argv, UQDeepONet::follow);
}
