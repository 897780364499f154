#pragma once

#include <uqdeeponet/surrogate/gate/gate.h>

#include <string>

namespace UQDeepONet {

/// Who answered a query, and why.
struct Answer {
  bool used_surrogate = false;
  /// In shadow mode, what the gate would have done; `mode` stands for an acceptance there.
  Reason reason = Reason::mode;
  /// Infinite if the surrogate was not asked.
  double score = std::numeric_limits<double>::infinity();
  /// Only in batches: why there is no answer.
  std::string failure = {};

  /// Whether the answer is the solver's, or one that the promise covers.
  bool trusted() const {
    return failure.empty() && (!used_surrogate || reason == Reason::accepted);
  }
};

struct GateCounters {
  /// Indexed by Reason.
  std::array<std::size_t, reason_names.size()> by_reason = {};
  /// Accepted answers that were compared with the solver's: audits, and all in shadow mode.
  std::size_t n_audited = 0;
  std::size_t n_missed = 0;
  std::size_t n_retrainings = 0;
  /// The solves that were spared, at the mean time of a solve, less the surrogate's own time and
  /// that of its retrainings.
  double seconds_saved = 0;
  /// The latest event that a user should hear of, such as why the gate closed.
  std::string notice = {};

  std::size_t count(Reason reason) const { return by_reason[static_cast<std::size_t>(reason)]; }
  std::size_t n_accepted() const { return count(Reason::accepted); }
  std::size_t n_queries() const;

  /// A few lines for a user.
  std::string description() const;
};

} // namespace UQDeepONet
