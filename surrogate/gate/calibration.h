#pragma once

#include <uqdeeponet/surrogate/gate/gate.h>

#include <string>
#include <vector>

namespace UQDeepONet {

/// With probability `confidence`, at most the share `risk` of accepted answers have a relative
/// error above `tolerance`, for inputs drawn like the calibration inputs.
struct Promise {
  double tolerance = 0.01;
  double risk = 0.02;
  double confidence = 0.95;

  /// For one of several calibrations that together may fail as often as this promise may.
  Promise with_share(double share) const { return {tolerance, risk, 1 - share * (1 - confidence)}; }

  void validate() const;
};

/// How the surrogate did on one input that it had never seen.
struct Outcome {
  Assessment assessment;
  /// Infinite if the solver failed, so that accepting such an input counts as a miss.
  double error = 0;
};

/// The loosest gate that Learn-then-Test certifies on these outcomes.
Gate calibrate(const std::vector<Outcome> &outcomes, const Promise &promise);

/// The fewest outcomes from which calibrate() can certify a gate.
std::size_t fewest_outcomes(const Promise &promise);

/// Why calibrate() certified nothing, and what would help.
std::string advise(const std::vector<Outcome> &outcomes, const Promise &promise);

} // namespace UQDeepONet
