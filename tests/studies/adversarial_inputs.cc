// Climbs the surrogate's error within a small ball around ordinary inputs, and asks the gate.

#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/tests/studies/study.h>

namespace UQDeepONet {
namespace {

using Values = std::vector<double>;

Values moved(Values x, double step, Span<const double> direction) {
  for (std::size_t i = 0; i < x.size(); ++i)
    x[i] += step * direction[i];
  return x;
}

/// Projected ascent, with gradients by differences along the rows of `directions`.
Values ascend(const std::function<double(const Values &)> &error, Span<const double> start,
              double radius, const Matrix<double> &directions) {
  const Values origin(start.begin(), start.end());
  Values x = origin;
  double best = error(x);
  for (int step = 0; step < 6; ++step) {
    Values gradient(x.size());
    for (std::size_t k = 0; k < directions.n_rows(); ++k) {
      const double length = 0.1 * radius / norm(directions.row(k));
      gradient = moved(gradient, (error(moved(x, length, directions.row(k))) - best) / length,
                       directions.row(k));
    }
    Values offset = moved(moved(x, radius / norm(gradient), gradient), -1, origin);
    const Values next = moved(origin, std::min(radius / norm(offset), 1.), offset);
    const double found = error(next);
    if (!(found > best))
      break;
    best = found;
    x = next;
  }
  return x;
}

void attack(const Problem &problem) {
  const StoredModel stored = model_of(problem);
  const Promise &promise = problem.settings.gate.promise;
  const Gate gate = stored.gate(promise);
  const CompiledModel model(stored.model);
  const auto error = [&](const Values &x) {
    Values answer(problem.layout.n_outputs());
    Values truth(answer.size());
    model.predict(x, Gate::open(), answer);
    problem.solver->solve(x, truth);
    return model.model().error(answer, truth);
  };

  constexpr std::size_t n_starts = 100;
  const Matrix<double> inputs = fresh_inputs(problem, n_starts + 40);
  // An attacker who moves only along ordinary inputs gives the guards less to see.
  for (const bool is_subtle : {false, true})
    for (const double radius : {0.01, 0.1}) {
      const Matrix<double> directions = is_subtle ? Matrix<double>(inputs.view().rows(n_starts, 40))
                                                  : identity_matrix(inputs.n_columns());
      std::atomic<int> n_missed = 0;
      std::atomic<int> n_accepted = 0;
      std::atomic<int> n_through = 0;
      parallel_for("attacks", n_starts, [&](std::size_t i) {
        const Values x = ascend(error, inputs.row(i), radius * norm(inputs.row(i)), directions);
        const bool missed = error(x) > promise.tolerance;
        const bool accepted = gate.decide(model.predict(x, gate, {})) == Reason::accepted;
        n_missed += missed ? 1 : 0;
        n_accepted += accepted ? 1 : 0;
        n_through += missed && accepted ? 1 : 0;
      });
      std::cout << "Radius " << radius
                << (is_subtle ? ", along ordinary inputs: " : ", any direction: ") << n_missed
                << " of " << n_starts << " miss, " << n_accepted << " are accepted, " << n_through
                << " both" << std::endl;
    }
}

} // namespace
} // namespace UQDeepONet

int main(int argc, char **argv) {
  return UQDeepONet::run_study(argc, argv, UQDeepONet::attack);
}
