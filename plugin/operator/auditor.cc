#include <uqdeeponet/plugin/operator/auditor.h>

#include <algorithm>
#include <bit>
#include <format>

namespace UQDeepONet {

Auditor::Auditor(const GateSettings &settings, bool just_loaded)
    : settings(settings), just_loaded(just_loaded), alarm(settings.promise) {}

double Auditor::chance(bool learner_is_waiting) const {
  if (settings.audit_rate == 0)
    return 0;
  return std::max({settings.audit_rate, just_loaded ? 2 / (n_accepted + 1) : 0,
                   surging ? 1. / 3 : 0, learner_is_waiting ? 0.5 : 0, n_follow_ups > 0 ? 1. : 0});
}

bool Auditor::count_query(bool accepted, double expected_acceptance) {
  constexpr double memory = 50;
  n_accepted += accepted ? 1 : 0;
  excess_refusals += (expected_acceptance - (accepted ? 1 : 0) - excess_refusals) / memory;
  const bool was_surging = surging;
  surging = excess_refusals > (surging ? 0.05 : 0.2);
  return surging && !was_surging;
}

bool Auditor::take_follow_up() {
  const bool owed = n_follow_ups > 0;
  n_follow_ups -= owed ? 1 : 0;
  return owed;
}

bool Auditor::count_audit(bool missed) {
  if (alarm.rang())
    return false;
  ++n_audits;
  recent_misses = recent_misses << 1U | (missed ? 1U : 0U);
  n_follow_ups = missed ? 3 : n_follow_ups;
  alarm.add(missed);
  return alarm.rang();
}

std::string Auditor::alarm_message() const {
  return std::format("The gate has closed: {} of the last {} audits missed Tolerance {:g}, which "
                     "refutes Risk {:g}. The inputs have drifted, or the solver has changed. The "
                     "solver answers until the model is retrained.",
                     std::popcount(recent_misses), std::min<std::size_t>(n_audits, 64),
                     settings.promise.tolerance, settings.promise.risk);
}

} // namespace UQDeepONet
