#pragma once

// The lines and cells of a text table.

#include <optional>
#include <string>
#include <vector>

namespace UQDeepONet {

struct TableLine {
  /// From 1.
  std::size_t number;
  std::string_view content;
};

/// Without blank lines, lines of separators alone, and comments after '#' or '%'.
std::vector<TableLine> table_lines(std::string_view content);

/// Cells without their quotes and padding. A space as separator stands for any run of blanks.
void split_cells(std::string_view line, char separator, std::vector<std::string_view> &cells);

/// With that decimal mark. NaN for an empty cell and for words such as NA; nothing for other text.
std::optional<double> cell_value(std::string_view cell, char mark);

} // namespace UQDeepONet
