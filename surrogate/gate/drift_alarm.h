#pragma once

#include <uqdeeponet/surrogate/gate/calibration.h>

namespace UQDeepONet {

/// Watches audits for a share of misses above the promised risk, which may begin at any time.
///
/// The evidence is a mixture of likelihood ratios, over three worse shares and over the audit j at
/// which the change came, with weights 1 / (j (j + 1)). While the promise holds it is a
/// supermartingale, so by Ville's inequality it ever reaches 1 / (1 - confidence) with probability
/// at most 1 - confidence.
class DriftAlarm {
public:
  explicit DriftAlarm(const Promise &promise);

  void add(bool missed);
  bool rang() const { return alarm; }

private:
  double risk;
  double level;
  std::array<double, 3> worse_shares;
  /// For each worse share, the sum over the change times so far.
  std::array<double, 3> ratios = {};
  double n_audits = 0;
  bool alarm = false;
};

} // namespace UQDeepONet
