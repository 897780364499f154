#include <uqdeeponet/plugin/data/table.h>
#include <uqdeeponet/plugin/data/table_dialect.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <format>
#include <limits>

namespace UQDeepONet {
namespace {

/// pandas heads unnamed columns with 0, 1, 2, ...
bool is_numbered_header(Cells cells) {
  if (!cells.empty() && cells[0].empty())
    cells.erase(cells.begin());
  for (std::size_t k = 0; k < cells.size(); ++k)
    if (cells[k] != std::to_string(k))
      return false;
  return cells.size() > 2;
}

/// Removes titles and header from the lines, and returns a name for each column, or none.
std::vector<std::string> take_header(std::vector<TableLine> &lines, const Dialect &dialect,
                                     const std::string &label) {
  const Cells typical = dialect.split(lines[(lines.size() * 3) / 4]);
  const bool has_fractions =
      lines.back().content.find_first_of(std::string{dialect.mark, 'e'}) != std::string_view::npos;
  std::vector<std::string> names;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    Cells cells = dialect.split(*line);
    const bool is_numbered = names.empty() && is_numbered_header(cells) && line + 1 != lines.end();
    UQDEEPONET_REQUIRE(!is_numbered || cells[0].empty() || has_fractions,
                       "{}, line {} counts 0, 1, 2, ... above whole numbers, and may be a header "
                       "or a sample. Delete it, or put a line of names above it.",
                       label, line->number);
    // A header is mostly text where the body has numbers.
    Cells compared;
    for (std::size_t k = 0; k < cells.size(); ++k)
      if (cells.size() != typical.size() || cell_value(typical[k], dialect.mark))
        compared.push_back(cells[k]);
    const auto [n_numbers, n_texts] = dialect.census(compared);
    if (!is_numbered && n_numbers >= std::max<std::size_t>(n_texts, 1) &&
        (n_texts == 0 || cells.size() == typical.size())) {
      lines.erase(lines.begin(), line);
      return names;
    }
    // R gives its row labels no heading.
    if (cells.size() + 1 == typical.size() && !cell_value(typical[0], dialect.mark))
      cells.insert(cells.begin(), "");
    if (cells.size() == typical.size())
      names.assign(cells.begin(), cells.end());
  }
  throw_error("{} holds no table of numbers. Its last line is '{}'.", label,
              lines.back().content.substr(0, 60));
}

struct Column {
  bool has_number = false;
  bool is_empty = true;
  /// About its first cell of text.
  std::string complaint;
};

/// Such as "1,234.5" or "3 kg", and unlike a name, a date or a time.
bool is_meant_as_number(std::string_view cell) {
  const auto count = [&](char c) { return std::ranges::count(cell, c); };
  return cell.find_first_of("0123456789") <= (cell.find_first_of("+-(.") == 0 ? 1U : 0U) &&
         count(':') == 0 && std::max({count('-'), count('/'), count('.')}) < 2;
}

/// Text reads as NaN.
Array read_body(const std::vector<TableLine> &lines, const Dialect &dialect,
                const std::string &label, std::vector<Column> &columns) {
  const std::size_t width = dialect.split(lines[0]).size();
  columns.resize(width);
  Array body{{{lines.size()}, {width}}, {}, "", label};
  Cells cells;
  for (const TableLine &line : lines) {
    split_cells(line.content, dialect.separator, cells);
    UQDEEPONET_REQUIRE(cells.size() == width, "{}, line {} has {} cells, and line {} has {}.",
                       label, line.number, cells.size(), lines[0].number, width);
    for (std::size_t k = 0; k < width; ++k) {
      const std::optional<double> value = cell_value(cells[k], dialect.mark);
      body.values.push_back(value.value_or(std::numeric_limits<double>::quiet_NaN()));
      Column &column = columns[k];
      column.has_number =
          column.has_number || (value ? !std::isnan(*value) : is_meant_as_number(cells[k]));
      column.is_empty = column.is_empty && cells[k].empty();
      if (!value && column.complaint.empty())
        column.complaint = std::format(
            "{}, line {}: '{}' is not a number with '{}' as its decimal mark and no other.", label,
            line.number, cells[k].substr(0, 60), dialect.mark);
    }
  }
  return body;
}

bool numbers_the_rows(const Array &body, const std::string &name) {
  const std::string head = boost::to_lower_copy(name);
  bool counts_up = head == "index" || head == "id" || head == "sample";
  for (std::size_t i = 0; i < body.axes[0].size; ++i)
    counts_up =
        counts_up && body.values[i * body.axes[1].size] == body.values[0] + static_cast<double>(i);
  return counts_up || head.empty();
}

/// Columns such as u2, u0, u1 go by their numbers.
void sort_numbered(std::vector<std::size_t> &kept, const std::vector<std::string> &names) {
  const auto stem = [&](std::size_t k) {
    return names[k].substr(0, names[k].find_last_not_of("0123456789") + 1);
  };
  if (std::ranges::all_of(
          kept, [&](std::size_t k) { return stem(k) == stem(kept[0]) && !stem(k).empty(); }))
    std::ranges::stable_sort(kept, [&](std::size_t a, std::size_t b) {
      return std::pair(names[a].size(), names[a]) < std::pair(names[b].size(), names[b]);
    });
}

} // namespace

Table::Table(const std::string &content, const std::string &label, DecimalMark mark) {
  std::vector<TableLine> lines = table_lines(content);
  UQDEEPONET_REQUIRE(!lines.empty(), "{} holds no numbers.", label);
  const Dialect dialect = find_dialect(lines, mark, label);
  std::vector<std::string> headings = take_header(lines, dialect, label);
  std::vector<Column> columns;
  Array body = read_body(lines, dialect, label, columns);
  if (headings.size() != columns.size())
    headings.clear();

  // Columns of text or of row numbers are labels, and a separator at the end makes an empty one.
  while (columns.back().is_empty)
    columns.pop_back();
  std::vector<std::size_t> kept;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    UQDEEPONET_REQUIRE(!columns[k].has_number || columns[k].complaint.empty(), "{}",
                       columns[k].complaint);
    if (columns[k].complaint.empty())
      kept.push_back(k);
  }
  if (!headings.empty()) {
    if (kept.size() > 1 && kept[0] == 0 && numbers_the_rows(body, headings[0]))
      kept.erase(kept.begin());
    sort_numbered(kept, headings);
    for (const std::size_t k : kept)
      names.push_back(headings[k]);
  }
  array = rearranged(std::move(body), {0, 1}, {{}, kept});
}

} // namespace UQDeepONet
