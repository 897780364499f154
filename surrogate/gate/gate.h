#pragma once

#include <array>
#include <cstdint>
#include <limits>

namespace UQDeepONet {

/// Why an answer came from where it did. Files store these numbers.
enum class Reason : std::uint8_t {
  accepted = 0,
  high_score = 1,
  outside_input_basis = 2,
  not_finite = 3,
  not_certified = 4,
  audit = 5,
  mode = 6,
  far_from_training = 7,
  between_sensors = 8,
  near_failure = 9,
  alarm = 10,
  new_mesh = 11,
  other_problem = 12,
  no_model = 13
};

inline constexpr std::array<const char *, 14> reason_names = {
    {"accepted", "high_score", "outside_input_basis", "not_finite", "not_certified", "audit",
     "mode", "far_from_training", "between_sensors", "near_failure", "alarm", "new_mesh",
     "other_problem", "no_model"}};

/// The measures of how unusual an input is. Each has a limit in the gate.
namespace Guard {
enum : std::size_t {
  /// The share of the input that lies outside the basis of the training inputs.
  outside_basis,
  /// Within that basis, the input's distance from their mean, in their standard deviations.
  remoteness,
  /// The same distance over the plain one: large for an input that is rough for its size.
  roughness,
  /// How much the input between its sensors differs from what the sensors suggest.
  detail
};
} // namespace Guard

inline constexpr std::size_t n_guards = 4;

using GuardValues = std::array<double, n_guards>;

inline constexpr std::array<const char *, n_guards> guard_names = {
    {"outside_basis", "remoteness", "roughness", "detail"}};

/// What the surrogate knows of its own answer to one input.
struct Assessment {
  /// The norm of the ensemble's spread over that of its mean, for the worst component. Infinite if
  /// the input or the answer is not finite.
  double score = std::numeric_limits<double>::infinity();
  GuardValues guards = {};
  /// Whether the nearest training input is one on which the solver failed.
  bool near_failure = false;
};

struct Gate {
  /// Negative if nothing could be certified.
  double threshold = -1;
  GuardValues limits = {};
  bool avoids_failures = true;

  /// Passes every finite answer.
  static Gate open() {
    Gate gate{std::numeric_limits<double>::max(), {}, false};
    gate.limits.fill(std::numeric_limits<double>::infinity());
    return gate;
  }

  bool certified() const { return threshold >= 0; }

  /// Each test is written so that a NaN fails it.
  Reason decide(const Assessment &assessment) const {
    constexpr std::array<Reason, n_guards> refusals = {
        {Reason::outside_input_basis, Reason::far_from_training, Reason::far_from_training,
         Reason::between_sensors}};
    if (!(assessment.score <= std::numeric_limits<double>::max()))
      return Reason::not_finite;
    if (!certified())
      return Reason::not_certified;
    for (std::size_t guard = 0; guard < n_guards; ++guard)
      if (!(assessment.guards[guard] <= limits[guard]))
        return refusals[guard];
    if (avoids_failures && assessment.near_failure)
      return Reason::near_failure;
    return assessment.score <= threshold ? Reason::accepted : Reason::high_score;
  }
};

} // namespace UQDeepONet
