#include <uqdeeponet/plugin/data/table.h>
#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/surrogate/base/index_range.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <boost/algorithm/string/join.hpp>

#include <algorithm>

namespace UQDeepONet {
namespace {

class TableFile : public ArrayFile {
public:
  TableFile(const std::filesystem::path &path, DecimalMark mark)
      : table(read_text(path, std::size_t{4} << 30U), path.string(), mark) {}

  std::vector<Entry> entries() const override { return {{"", "one table"}}; }
  bool takes_any_name() const override { return true; }

  /// All columns, or the one of that name, or those from one name to another, as in "u0..u99".
  Array read(const std::string &name) const override {
    if (name.empty())
      return table.array;
    const std::size_t dots = name.find("..");
    const std::size_t first = column(name.substr(0, dots));
    const std::size_t last = dots == std::string::npos ? first : column(name.substr(dots + 2));
    UQDEEPONET_REQUIRE(first <= last, "{}: the columns '{}' are in reverse.", table.array.label,
                       name);
    return rearranged(table.array, {0, 1}, {{}, index_range(first, last + 1 - first)});
  }

private:
  std::size_t column(const std::string &name) const {
    const auto found = std::ranges::find(table.names, name);
    UQDEEPONET_REQUIRE(
        found != table.names.end(), "{} has no column '{}'. {}", table.array.label, name,
        table.names.empty() ? "It has no header."
                            : "Its columns are: " + boost::join(table.names, ", ").substr(0, 400));
    return found - table.names.begin();
  }

  Table table;
};

} // namespace

std::unique_ptr<ArrayFile> open_table(const std::filesystem::path &path, DecimalMark mark) {
  return std::make_unique<TableFile>(path, mark);
}

} // namespace UQDeepONet
