#pragma once

#include <uqdeeponet/surrogate/model/network.h>

#include <memory>

namespace UQDeepONet {

/// What the networks are to fit, ready for the kernels.
struct TrainingData {
  /// One row per function.
  Matrix<float> branch_inputs;
  /// Batches draw from the functions before this one.
  int n_training = 0;
  /// Validation uses the functions from this one on.
  int first_validation = 0;

  /// One row per point; if not aligned, each function's points in turn. Empty for a POD trunk.
  Matrix<float> trunk_inputs;
  bool aligned = true;

  /// One row per function: the components' values at its points, or, for a POD trunk, what the
  /// branch should put out.
  Matrix<float> targets;
  /// Functions x components: what errors are multiplied by.
  Matrix<float> error_weights;
  /// Component c has the towers' outputs [output_offsets[c], output_offsets[c + 1]).
  std::vector<int> output_offsets;

  int n_validation() const { return to_int(branch_inputs.n_rows()) - first_validation; }
  int n_components() const { return static_cast<int>(error_weights.n_columns()); }
  int n_points() const { return static_cast<int>(targets.n_columns()) / n_components(); }
};

enum class Sampler {
  /// Each function of a batch has one point of its own.
  pairs,
  /// Every function of a batch meets every point of it.
  functions_by_points,
  /// The same, but all members share the points of a step.
  hierarchical
};

enum class Optimizer { adam, soap };

/// Over a batch's functions and components, the mean of their errors' mean squares, or of the
/// square roots of those.
enum class Loss { squared, norm };

struct LearningRate {
  double peak = 1e-3;
  /// The rate falls by `decay` every `decay_steps` steps, continuously. If `cosine`, it warms up
  /// and follows half a cosine to zero instead.
  double decay = 0.9;
  int decay_steps = 1000;
  bool cosine = false;

  bool operator==(const LearningRate &) const = default;

  double at(int step, int n_steps) const {
    if (!cosine)
      return peak * std::pow(decay, static_cast<double>(step) / decay_steps);
    const double warm_up = std::min(200., 0.1 * n_steps);
    return peak * std::min(1., (step + 1) / warm_up) * 0.5 * (1 + std::cos(pi * step / n_steps));
  }
};

/// All that decides how a member trains, but for its number.
struct Task {
  std::shared_ptr<const TrainingData> data;
  TowerShape branch;
  TowerShape trunk;

  Sampler sampler = Sampler::pairs;
  int n_batch_functions = 1;
  int n_batch_points = 1;
  Loss loss = Loss::squared;

  Optimizer optimizer = Optimizer::adam;
  LearningRate rate;
  double weight_decay = 0;
  int n_steps = 0;
  /// Whether to keep the weights that did best at a look at the validation loss, or the last ones.
  bool keeps_best = false;
  /// Whether a GPU may multiply in TF32.
  bool allow_tf32 = false;
  std::uint64_t seed = 0;

  /// One row per member.
  struct Start {
    Matrix<float> weights;
    Matrix<float> priors;
  };
  /// If null, weights and priors are drawn from the seed.
  std::shared_ptr<const Start> start;

  /// A member's parameters are the branch's and then the trunk's.
  int n_parameters() const { return branch.network.n_parameters() + trunk.network.n_parameters(); }
  int n_prior_parameters() const {
    return branch.prior.n_parameters() + trunk.prior.n_parameters();
  }

  int n_points_per_function() const { return sampler == Sampler::pairs ? 1 : n_batch_points; }

  /// Whether the tasks differ at most in the values of their data, their start, their weight decay
  /// and their prior scales, so that the same launches can train both.
  bool can_share_group(const Task &other) const;

  /// A hash of all the above, the data included.
  std::uint64_t digest() const;

  void initial_weights(int member, Span<float> parameters) const {
    if (start)
      assign(as_row(parameters), start->weights.view().rows(member, 1));
    else
      draw(branch.network, trunk.network, RandomKey(seed, Stream::weights)[member], parameters);
  }
  void prior_weights(int member, Span<float> parameters) const {
    if (start)
      assign(as_row(parameters), start->priors.view().rows(member, 1));
    else
      draw(branch.prior, trunk.prior, RandomKey(seed, Stream::priors)[member], parameters);
  }

private:
  static void draw(const NetworkShape &first, const NetworkShape &second, RandomKey key,
                   Span<float> parameters) {
    glorot_initialize(first, key[0], parameters.subspan(0, first.n_parameters()));
    glorot_initialize(second, key[1],
                      parameters.subspan(first.n_parameters(), second.n_parameters()));
  }
};

} // namespace UQDeepONet
