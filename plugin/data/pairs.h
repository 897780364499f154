#pragma once

#include <uqdeeponet/plugin/data/data_files.h>
#include <uqdeeponet/surrogate/base/progress.h>

namespace UQDeepONet {

/// The arrays of one set of files, each with its samples first, and those paired.
struct PairedArrays {
  std::vector<Array> inputs;
  std::vector<Array> outputs;
  /// Those that all samples share; no axes if the files give none.
  Points shared_points;
  /// If samples have their own points: samples x points x coordinates.
  Array own_points;
  bool in_time = false;

  std::size_t size() const { return inputs[0].axes[0].size; }
};

/// Rows of DeepXDE's unaligned layout that share an input become one
/// sample; one with fewer points than others repeats its own.
PairedArrays read_pairs(const DataFiles &files, bool is_test, Progress &progress);

} // namespace UQDeepONet
