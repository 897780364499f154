#pragma once

#include <uqdeeponet/plugin/parameters/problem.h>
#include <uqdeeponet/plugin/samples/sample_store.h>

#include <unordered_set>

namespace UQDeepONet {

/// The solves that queries caused, in their order. A position counts them from the first. An input
/// that was solved before, on that mesh and since the last alarm, is no new sample. Any number of
/// threads may share this.
class GatheredSolves {
public:
  /// The samples between two positions, and since the last alarm.
  struct Survey {
    std::vector<std::size_t> all;
    /// Those that may calibrate a gate for the latest mesh.
    std::vector<std::size_t> unbiased;
    bool after_alarm = false;
  };

  explicit GatheredSolves(const Problem &problem);

  void add(Span<const double> input, Span<const double> output, const SolveNotes &notes);
  void flush();

  /// Includes the solves of earlier runs.
  std::size_t size();
  Survey survey(std::size_t first, std::size_t end);

  /// Takes in what other processes have added, which may move the positions of this one's solves.
  /// Returns the size.
  std::size_t refresh();

  /// The solves at these ascending positions, which were surveyed after a refresh.
  SolvedSet read(const std::vector<std::size_t> &positions);

private:
  struct Entry {
    MeshMark mesh;
    bool unbiased;
    bool repeated;
  };

  void reload();
  void note(const SolveNotes &notes);

  std::mutex mutex;
  Layout layout;
  SampleStore store;
  /// The entries are read only when they are first needed.
  bool loaded = false;
  std::vector<Entry> entries;
  std::unordered_set<std::uint64_t> seen;
  std::size_t first_since_alarm = 0;
  bool had_alarm = false;
};

} // namespace UQDeepONet
