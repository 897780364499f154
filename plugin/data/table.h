#pragma once

#include <uqdeeponet/plugin/data/array.h>

namespace UQDeepONet {

/// A table of numbers as people save it: with any common separator and decimal mark, titles, a
/// header, comments, blank rows, and columns of labels.
struct Table {
  /// The content has Unix line ends.
  Table(const std::string &content, const std::string &label, DecimalMark mark);

  /// Empty without a header.
  std::vector<std::string> names;
  /// Rows x columns.
  Array array;
};

} // namespace UQDeepONet
