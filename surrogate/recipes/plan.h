#pragma once

#include <uqdeeponet/surrogate/recipes/input_reduction.h>
#include <uqdeeponet/surrogate/recipes/regression.h>
#include <uqdeeponet/surrogate/training/train.h>

namespace UQDeepONet {

struct Plan {
  Draft draft;
  Task task;
};

/// A lower bound of the memory that training and compiling an ensemble take.
double least_training_bytes(const SurrogateSettings &settings, const Layout &layout);

/// The two recipes: fills in all that the settings leave open.
class Planner {
public:
  /// The arguments must outlive this object. Training starts from `present` unless that is null.
  Planner(const TrainingSet &set, const SurrogateSettings &settings,
          const Model *present = nullptr);

  /// The default recipe trains short pilots to choose; that is collective over the team.
  Plan choose(const Resources &resources, Progress &progress) const;

  int ensemble_size() const;
  const Regression &regression() const { return *outputs; }

private:
  /// What the default recipe decides on the validation split.
  struct Choice {
    double whitening;
    double weight_decay;
    double prior_scale;
  };

  Plan paper_plan() const;
  Plan standard_plan(const Choice &choice, double allowed_loss, int n_steps) const;

  /// Trains one member with each choice, and sorts them by validation error. Returns the least.
  double rank(std::vector<Choice> &choices, double allowed_loss, int n_steps,
              const Resources &resources, Progress &progress) const;

  Draft draft(ReducedInputs reduced, std::size_t n_training, double allowed_loss) const;
  Plan complete(Draft draft, const Task &defaults, int prior_width) const;

  const TrainingSet &set;
  const SurrogateSettings &settings;
  const Model *present;
  bool learned_trunk;
  int width;
  InputReduction inputs;
  std::unique_ptr<Regression> outputs;
};

} // namespace UQDeepONet
