#include <uqdeeponet/plugin/data/table_cells.h>

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

namespace UQDeepONet {
namespace {

constexpr std::string_view blanks = " \t";

std::string_view trimmed(std::string_view text, std::string_view padding) {
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

/// Such as #N/A or #DIV/0!, which begins no comment.
bool begins_with_error_value(std::string_view text) {
  const std::array values = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
  return std::ranges::any_of(values,
                             [&](const char *value) { return boost::starts_with(text, value); });
}

std::optional<double> whole_number(std::string_view cell) {
  double value = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  return error == std::errc() && end == cell.data() + cell.size() ? std::optional(value)
                                                                  : std::nullopt;
}

} // namespace

std::vector<TableLine> table_lines(std::string_view content) {
  std::vector<TableLine> lines;
  for (std::size_t number = 1; !content.empty(); ++number) {
    const std::string_view line = content.substr(0, content.find('\n'));
    content.remove_prefix(std::min(line.size() + 1, content.size()));
    const std::string_view rest = trimmed(line, blanks);
    // The last of these is the end mark of DOS.
    if (rest.find_first_not_of(" \t,;|\"\x1a") != std::string_view::npos && rest[0] != '%' &&
        (rest[0] != '#' || begins_with_error_value(rest)))
      lines.push_back({number, line});
  }
  return lines;
}

void split_cells(std::string_view line, char separator, std::vector<std::string_view> &cells) {
  cells.clear();
  const bool at_blanks = separator == ' ';
  if (at_blanks)
    line = trimmed(line, blanks);
  bool in_quotes = false;
  for (std::size_t i = 0, start = 0; i <= line.size(); ++i) {
    if (i < line.size()) {
      in_quotes = in_quotes != (line[i] == '"');
      if (in_quotes || (line[i] != separator && !(at_blanks && line[i] == '\t')))
        continue;
    }
    if (!at_blanks || i > start)
      cells.push_back(trimmed(line.substr(start, i - start), " \t\""));
    start = i + 1;
  }
}

std::optional<double> cell_value(std::string_view cell, char mark) {
  if (const std::optional<double> plain = whole_number(cell);
      plain && (mark == '.' || cell.find('.') == std::string_view::npos))
    return plain;

  std::string word = boost::to_lower_copy(std::string(cell), std::locale::classic());
  // The no-break space and the minus sign of Unicode.
  boost::replace_all(word, "\xC2\xA0", " ");
  boost::replace_all(word, "\xE2\x88\x92", "-");
  boost::trim(word, std::locale::classic());
  if (word.empty() || word == "na" || word == "n/a" || word == "null" || word == "none" ||
      begins_with_error_value(cell))
    return std::numeric_limits<double>::quiet_NaN();
  if (word == "true" || word == "false")
    return word == "true" ? 1 : 0;
  if (word.find(mark == '.' ? ',' : '.') != std::string::npos)
    return std::nullopt;
  std::ranges::replace(word, mark, '.');
  // Fortran's exponent.
  std::ranges::replace(word, 'd', 'e');
  return whole_number(std::string_view(word).substr(word[0] == '+' ? 1 : 0));
}

} // namespace UQDeepONet
