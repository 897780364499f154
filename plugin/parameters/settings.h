#pragma once

#include <uqdeeponet/plugin/operator/gate_settings.h>
#include <uqdeeponet/surrogate/recipes/settings.h>
#include <uqdeeponet/surrogate/training/train.h>

namespace UQDeepONet {

class ParameterTable;
struct DataFiles;

/// How a run with a budget picks further training inputs.
enum class Selection { random, disagreement };

struct LearningSettings {
  bool keep_solves = true;
  std::optional<std::size_t> retrain_after;
  std::size_t solve_budget = 0;
  double wanted_acceptance = 0;
  Selection selection = Selection::disagreement;
};

/// All of a parameter file but the solver and the inputs.
struct Settings {
  std::string output_directory = "output";
  std::uint64_t seed = 1;
  unsigned n_threads = 0;
  Schedule schedule = Schedule::automatic;
  std::size_t n_training = 1000;
  std::size_t n_calibration = 1000;
  std::size_t n_test = 1000;
  /// Which of those three a parameter file has set. Data files share out their samples to the
  /// others.
  std::array<bool, 3> counts_given = {};
  SurrogateSettings surrogate;
  GateSettings gate;
  LearningSettings learning;
};

/// Declares or parses them.
void list_settings(ParameterTable &table, Settings &settings);
void list_data_files(ParameterTable &table, DataFiles &files);

} // namespace UQDeepONet
