#pragma once

#include <uqdeeponet/plugin/data/array.h>

namespace UQDeepONet {

/// Whether samples are shuffled before they are split.
enum class SampleOrder { automatic, file, shuffled };

/// The entries of subsection Data files.
struct DataFiles {
  /// Each is FILE or FILE:VARIABLE, or several, separated by commas.
  std::string inputs;
  std::string outputs;
  std::string points;
  std::string test_inputs;
  std::string test_outputs;
  std::string test_points;

  std::string sample_axis = "auto";
  SampleOrder order = SampleOrder::automatic;
  DecimalMark decimal_mark = DecimalMark::automatic;
  std::size_t largest_axis = 0;

  bool given() const { return !inputs.empty() || !outputs.empty(); }
};

/// One array for each source in the list. A FILE with wildcards names files that continue one
/// another along their time or first axis. `parameter` is for messages.
std::vector<Array> read_sources(const std::string &list, const std::string &parameter,
                                const DataFiles &settings);

/// The list, with each FILE made absolute from `base`.
std::string absolute_sources(const std::string &list, const std::filesystem::path &base);

/// The files that the list names.
std::vector<std::filesystem::path> files_of(const std::string &list);

} // namespace UQDeepONet
