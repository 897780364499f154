#pragma once

#include <uqdeeponet/plugin/data/array.h>
#include <uqdeeponet/plugin/data/table_cells.h>

namespace UQDeepONet {

using Cells = std::vector<std::string_view>;

struct Dialect {
  char separator;
  char mark;

  Cells split(const TableLine &line) const;
  /// The cells that are numbers, and those that are text.
  std::pair<std::size_t, std::size_t> census(const Cells &cells) const;
};

/// The one under which some lines from the end hold the most numbers and the least text.
Dialect find_dialect(const std::vector<TableLine> &lines, DecimalMark given,
                     const std::string &label);

} // namespace UQDeepONet
