// The paper's table 5: the time of training, against the size of the ensemble.

#include <uqdeeponet/surrogate/recipes/plan.h>
#include <uqdeeponet/tests/studies/paper.h>

#include <format>

namespace UQDeepONet {
namespace {

void time_sizes(const Problem &problem) {
  const SurrogateSettings &settings = problem.settings.surrogate;
  const Samples samples = samples_of(problem, SampleSet::training, problem.settings.n_training);
  const TrainingSet set(samples, problem.layout, settings);
  const Planner planner(set, settings);
  Progress silent;
  const Task task = planner.choose({}, silent).task;
  Numbers seconds;
  for (int n_members = 1; n_members <= planner.ensemble_size(); n_members *= 2) {
    const Stopwatch watch;
    train({task}, n_members, {problem.settings.schedule}, silent);
    seconds.push_back(watch.seconds());
  }
  print_row(std::format("Seconds for {} steps of 1, 2, 4, ... members", task.n_steps), seconds);
}

} // namespace
} // namespace UQDeepONet

int main(int argc, char **argv) {
  return UQDeepONet::run_study(argc, argv, UQDeepONet::time_sizes);
}
