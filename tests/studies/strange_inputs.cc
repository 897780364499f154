// Sweeps each family of strange inputs from gross to faint, with 1,000 queries a step and no
// audits. Fails if at some step more than 2% of them are accepted and miss the tolerance.

#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/tests/studies/study.h>
#include <uqdeeponet/tests/support/strange_inputs.h>

#include <format>
#include <iomanip>

namespace UQDeepONet {
namespace {

void sweep(const Problem &problem) {
  const StoredModel stored = model_of(problem);
  const Promise &promise = problem.settings.gate.promise;
  const Gate gate = stored.gate(promise);
  const CompiledModel model(stored.model);
  const Matrix<double> ordinary = fresh_inputs(problem, 1000);
  const StrangeInputs strange(problem.layout);
  const auto step = [&](const Gate &tried, const StrangeInputs::Family &family, double strength) {
    return try_family(model, tried, promise.tolerance, ordinary, strange, family, strength,
                      [&](Span<const double> u, Span<double> s) { problem.solver->solve(u, s); });
  };

  const auto unchanged = [](Span<double>, double, RandomKey) {};
  const SweepStep usual = step(gate, unchanged, 0);
  std::vector<Outcome> unguarded = stored.calibration.outcomes;
  for (Outcome &outcome : unguarded)
    outcome.assessment.guards = {};
  Gate score_alone = Gate::open();
  score_alone.threshold = calibrate(unguarded, promise).threshold;
  std::cout << std::setprecision(3) << "Ordinary inputs: " << 100 * usual.accepted << "% accepted, "
            << 100 * step(score_alone, unchanged, 0).accepted << "% without any guard; "
            << 100 * usual.accepted_and_missed << "% accepted and missed\n";

  double worst_of_all = 0;
  for (const auto &[name, family] : strange.families) {
    SweepStep worst;
    double worst_strength = 0;
    // Once three steps in a row are accepted like ordinary inputs, fainter ones are ordinary.
    for (int exponent = 6, n_usual = 0; exponent >= -28 && n_usual < 3; --exponent) {
      const double strength = std::pow(10., exponent / 4.);
      const SweepStep found = step(gate, family, strength);
      n_usual = strength < 0.3 && found.accepted > usual.accepted - 0.02 ? n_usual + 1 : 0;
      if (found.accepted_and_missed > worst.accepted_and_missed) {
        worst = found;
        worst_strength = strength;
      }
      if (name == "zeros")
        break;
    }
    worst_of_all = std::max(worst_of_all, worst.accepted_and_missed);
    std::cout << std::left << std::setw(26) << name << 100 * worst.accepted_and_missed
              << "% accepted and missed"
              << (worst_strength > 0 ? std::format(", at strength {:g}, where {:g}% are accepted",
                                                   worst_strength, 100 * worst.accepted)
                                     : "")
              << std::endl;
  }
  UQDEEPONET_REQUIRE(worst_of_all <= 0.02, "Too many strange inputs get through.");
}

} // namespace
} // namespace UQDeepONet

int main(int argc, char **argv) {
  return UQDeepONet::run_study(argc, argv, UQDeepONet::sweep);
}
