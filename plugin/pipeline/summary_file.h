#pragma once

// The parts of summary.json and costs.json that outlive a run.

#include <uqdeeponet/plugin/operator/answer.h>

#include <filesystem>

namespace UQDeepONet {

/// As JSON.
std::string counters_text(const GateCounters &counters);

/// Replaces the counters in summary.json, and keeps the rest.
void store_counters(const std::filesystem::path &directory, const GateCounters &counters);

/// Removes what describes a model that has been replaced.
void forget_test_results(const std::filesystem::path &directory);

/// Times lie in a file of their own, so that equal runs write equal models.
struct Costs {
  double seconds_per_solve = 0;
  double training_core_seconds = 0;
};

void store_costs(const std::filesystem::path &directory, const Costs &costs);

/// Zeros if they are not known.
Costs stored_costs(const std::filesystem::path &directory);

} // namespace UQDeepONet
