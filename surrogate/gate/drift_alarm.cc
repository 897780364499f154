#include <uqdeeponet/surrogate/gate/drift_alarm.h>

#include <cmath>

namespace UQDeepONet {

DriftAlarm::DriftAlarm(const Promise &promise)
    : risk(promise.risk), level(1 - promise.confidence),
      worse_shares{std::pow(risk, 0.75), std::pow(risk, 0.35), 1} {}

void DriftAlarm::add(bool missed) {
  ++n_audits;
  // The change times that are yet to come have a ratio of one.
  double evidence = 1 / (n_audits + 1);
  for (std::size_t i = 0; i < ratios.size(); ++i) {
    ratios[i] = (ratios[i] + 1 / (n_audits * (n_audits + 1))) *
                (missed ? worse_shares[i] / risk : (1 - worse_shares[i]) / (1 - risk));
    evidence += ratios[i] / static_cast<double>(ratios.size());
  }
  alarm = alarm || evidence * level >= 1;
}

} // namespace UQDeepONet
