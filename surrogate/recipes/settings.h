#pragma once

#include <uqdeeponet/surrogate/training/task.h>

#include <optional>

namespace UQDeepONet {

enum class Recipe {
  /// The parameter files' `default`: reduced inputs, a POD trunk where it can, SOAP, and choices
  /// made on a validation split.
  standard,
  /// Yang, Kissas and Perdikaris' UQDeepONet (arXiv:2203.03048).
  paper
};

enum class Trunk { pod, learned };

/// How to make a model. The recipe decides whatever is left empty; docs/parameters.prm describes
/// each entry.
struct SurrogateSettings {
  Recipe recipe = Recipe::standard;
  std::uint64_t seed = 1;
  std::optional<int> ensemble_size;
  std::optional<int> iterations;
  std::optional<int> batch_size;
  std::optional<int> batch_points;
  std::optional<Sampler> sampler;
  std::optional<double> prior_scale;
  std::optional<Trunk> trunk;
  std::optional<int> depth;
  std::optional<int> width;
  std::optional<Activation> activation;
  std::optional<int> harmonics;
  std::optional<Optimizer> optimizer;
  std::optional<double> learning_rate;
  std::optional<double> decay_rate;
  std::optional<int> decay_steps;
  std::optional<double> weight_decay;
  std::optional<bool> use_symmetries;
  std::optional<bool> standardize;
  bool scaled_loss = true;
  std::optional<double> error_floor;
  bool errors_about_mean = false;
  double validation_share = 0.1;
  int max_rank = 512;

  bool is_paper() const { return recipe == Recipe::paper; }
};

} // namespace UQDeepONet
