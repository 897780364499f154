#pragma once

#include <uqdeeponet/surrogate/gate/calibration.h>

namespace UQDeepONet {

enum class Mode {
  /// The surrogate answers where the gate lets it, and the solver elsewhere.
  gated,
  /// The solver answers, and what the gate would have done is counted.
  shadow,
  /// The solver answers, and each solve is kept as a sample.
  collect,
  /// The solver answers.
  solver,
  /// The surrogate gives every finite answer, with no promise.
  surrogate
};

inline bool needs_model(Mode mode) {
  return mode != Mode::collect && mode != Mode::solver;
}

struct GateSettings {
  Mode mode = Mode::gated;
  Promise promise = {};
  /// The share of accepted queries that the solver answers all the same, as a check.
  double audit_rate = 0.01;
  /// The share of the solver's values that the pointwise bands hold.
  double band_coverage = 0.95;
};

} // namespace UQDeepONet
