#pragma once

#include <uqdeeponet/plugin/parameters/fingerprint.h>
#include <uqdeeponet/plugin/samples/solved_set.h>
#include <uqdeeponet/surrogate/base/progress.h>

#include <filesystem>
#include <functional>

namespace UQDeepONet {

/// One set of solves, such as "training", as numbered chunk files that never change. They lie in a
/// folder named after the parameters that made them, so other physics neither sees nor harms them.
/// Several processes may add to one set; one thread uses an object at a time.
class SampleStore {
public:
  struct Sample {
    std::size_t index;
    /// Empty unless values were asked for.
    Span<const double> input;
    Span<const double> output;
    SolveNotes notes;
  };
  enum class Extent { notes, first_chunk, everything };

  SampleStore(const std::filesystem::path &output_directory, const Fingerprint &made_with,
              std::string set, const Layout &layout);

  /// Visits the stored samples in the order in which they were written.
  void read(const std::function<void(const Sample &)> &visit,
            Extent extent = Extent::everything) const;

  /// Writes a chunk once it is large, or a few seconds old, or has cost that much.
  void add(const Sample &sample);
  void flush();

private:
  /// By number.
  std::map<std::size_t, std::filesystem::path> chunks() const;

  std::filesystem::path directory;
  std::string made_with;
  std::string set;
  std::vector<std::uint64_t> indices;
  SolvedSet unwritten;
  double unwritten_seconds = 0;
  Stopwatch since_flush;
  std::optional<std::size_t> next_chunk;
};

} // namespace UQDeepONet
