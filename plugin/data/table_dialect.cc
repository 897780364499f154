#include <uqdeeponet/plugin/data/table_dialect.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <algorithm>

namespace UQDeepONet {

Cells Dialect::split(const TableLine &line) const {
  Cells cells;
  split_cells(line.content, separator, cells);
  return cells;
}

std::pair<std::size_t, std::size_t> Dialect::census(const Cells &cells) const {
  std::pair<std::size_t, std::size_t> counts;
  for (const std::string_view cell : cells) {
    const std::optional<double> value = cell_value(cell, mark);
    counts.first += value && !std::isnan(*value) ? 1 : 0;
    counts.second += value ? 0 : 1;
  }
  return counts;
}

Dialect find_dialect(const std::vector<TableLine> &lines, DecimalMark given,
                     const std::string &label) {
  const std::size_t first = std::max<std::size_t>(lines.size(), 40) - 40;
  const auto merit = [&](const Dialect &dialect) {
    double sum = 0;
    for (std::size_t i = first; i < lines.size(); ++i) {
      const auto [n_numbers, n_texts] = dialect.census(dialect.split(lines[i]));
      sum +=
          static_cast<double>(n_numbers) / std::max(static_cast<double>(n_numbers + n_texts), 1.);
    }
    return sum;
  };
  std::optional<Dialect> best;
  for (const char separator : {'\t', ';', '|', ',', ' '})
    for (const char mark : {'.', ','})
      if (const Dialect dialect{separator, mark};
          given != (mark == '.' ? DecimalMark::comma : DecimalMark::point) &&
          (!best || merit(dialect) > merit(*best) + 1e-9))
        best = dialect;

  // "1,5" is two whole numbers, or one and a half.
  const auto has_one_comma = [](const TableLine &line) {
    return line.content.find_first_not_of("+-0123456789,eE") == std::string_view::npos &&
           std::ranges::count(line.content, ',') <= 1;
  };
  if (given != DecimalMark::automatic || best->mark != ',' || best->separator != '\t' ||
      !std::all_of(lines.begin() + static_cast<long>(first) + 1, lines.end(), has_one_comma) ||
      lines.back().content.find(',') == std::string_view::npos)
    return *best;
  const Dialect commas{',', '.'};
  const auto n_words = commas.census(commas.split(lines[0])).second;
  UQDEEPONET_REQUIRE(
      n_words > 0,
      "{}, line {}: '{}' may be one number or two. Set 'Decimal mark' in subsection Data files.",
      label, lines.back().number, lines.back().content);
  return n_words > 1 ? commas : *best;
}

} // namespace UQDeepONet
