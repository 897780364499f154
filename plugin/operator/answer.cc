#include <uqdeeponet/plugin/operator/answer.h>

#include <format>
#include <numeric>

namespace UQDeepONet {

std::size_t GateCounters::n_queries() const {
  return std::accumulate(by_reason.begin(), by_reason.end(), std::size_t{0});
}

std::string GateCounters::description() const {
  std::string counts;
  for (std::size_t reason = 0; reason < reason_names.size(); ++reason)
    if (by_reason[reason] > 0)
      counts += std::format("{}{} {}", counts.empty() ? "" : ", ", by_reason[reason],
                            reason_names[reason]);
  std::string lines = "Reasons: " + counts + "\n";
  if (n_audited > 0)
    lines += std::format(
        "Checked against the solver: {} accepted answers, of which {} missed the tolerance\n",
        n_audited, n_missed);
  return notice.empty() ? lines : lines + notice + "\n";
}

} // namespace UQDeepONet
