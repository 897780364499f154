#pragma once

#include <uqdeeponet/plugin/operator/gate_settings.h>
#include <uqdeeponet/surrogate/gate/drift_alarm.h>

namespace UQDeepONet {

/// Decides how often one model's queries are solved as a check, and hears the results. The chance
/// depends on earlier queries alone, so the checked ones are a fair sample.
class Auditor {
public:
  /// A model that was just loaded may be one of another solver.
  Auditor(const GateSettings &settings, bool just_loaded);

  /// That the next query is solved whatever the gate thinks of it.
  double chance(bool learner_is_waiting) const;

  /// Returns whether refusals have just begun to surge above what the calibration expects.
  bool count_query(bool accepted, double expected_acceptance);

  /// After a miss, the next few accepted queries are all checked. Books one of them, if any is
  /// owed.
  bool take_follow_up();

  /// Returns whether this audit rang the alarm.
  bool count_audit(bool missed);

  bool rang() const { return alarm.rang(); }
  std::string alarm_message() const;

private:
  GateSettings settings;
  bool just_loaded;
  DriftAlarm alarm;
  double n_accepted = 0;
  /// A moving average of the refusals beyond the expected ones.
  double excess_refusals = 0;
  bool surging = false;
  int n_follow_ups = 0;
  /// One bit for each of the last 64 audits.
  std::uint64_t recent_misses = 0;
  std::size_t n_audits = 0;
};

} // namespace UQDeepONet
