#include <uqdeeponet/plugin/data/data_files.h>
#include <uqdeeponet/plugin/data/grids.h>
#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <boost/algorithm/string.hpp>

#include <glob.h>
#include <string.h> // NOLINT(modernize-deprecated-headers): strverscmp

#include <algorithm>

namespace UQDeepONet {
namespace {

namespace fs = std::filesystem;

struct Source {
  /// A colon in a folder's name, or in that of a file that exists, names no variable.
  explicit Source(const std::string &text) : pattern(text) {
    const std::size_t colon = text.rfind(':');
    if (colon != std::string::npos && !fs::exists(text) &&
        (text.find('/', colon) == std::string::npos || !fs::exists(fs::path(text).parent_path()))) {
      pattern = text.substr(0, colon);
      variable = boost::trim_left_copy_if(text.substr(colon + 1), boost::is_any_of("/ "));
    }
  }

  /// Part 9 comes before part 10.
  std::vector<fs::path> files() const {
    if (fs::exists(pattern) || pattern.find_first_of("*?[") == std::string::npos)
      return {pattern};
    glob_t found = {};
    glob(pattern.c_str(), 0, nullptr, &found);
    std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    UQDEEPONET_REQUIRE(!paths.empty(), "No file matches {}.", pattern);
    std::ranges::sort(paths, [](const fs::path &a, const fs::path &b) {
      return strverscmp(a.c_str(), b.c_str()) < 0;
    });
    return paths;
  }

  std::string pattern;
  std::string variable;
};

/// A comma separates sources only after a file's extension or a variable, and not in a folder.
std::vector<std::string> split_list(const std::string &list) {
  std::vector<std::string> pieces;
  boost::split(pieces, list, boost::is_any_of(","));
  std::vector<std::string> sources;
  bool is_complete = true;
  for (const std::string &piece : pieces) {
    if (is_complete)
      sources.emplace_back();
    sources.back() += (is_complete ? "" : ",") + piece;
    is_complete = fs::path(piece).filename().string().find_first_of(".:") != std::string::npos;
  }
  for (std::string &source : sources)
    boost::trim(source);
  return list.empty() ? std::vector<std::string>() : fs::exists(list) ? std::vector{list} : sources;
}

/// By content, since extensions vary.
std::unique_ptr<ArrayFile> open_any(const fs::path &path, DecimalMark mark) {
  std::string start(8, ' ');
  open_for_reading(path).read(start.data(), static_cast<std::streamsize>(start.size()));
  if (boost::starts_with(start, "\x93NUMPY") || path.extension() == ".npy")
    return open_npy(path);
  if (boost::starts_with(start, "PK\x03\x04"))
    return open_npz(path);
  if (boost::starts_with(start, "MATLAB") && path.extension() != ".txt" &&
      path.extension() != ".csv")
    return open_matlab(path);
  if ((boost::starts_with(start, "CDF") && start[3] < ' ') ||
      boost::starts_with(start, "\x89HDF") || path.extension() == ".h5")
    return open_netcdf(path);
  return open_table(path, mark);
}

Array read_variable(const fs::path &path, const Source &source, const std::string &parameter,
                    DecimalMark mark) {
  const std::unique_ptr<ArrayFile> file = open_any(path, mark);
  std::string name = source.variable;
  if (!file->takes_any_name()) {
    std::vector<std::string> matches;
    std::vector<std::string> listing;
    for (const ArrayFile::Entry &entry : file->entries()) {
      if (name.empty() ? entry.is_data : entry.name == name)
        matches.push_back(entry.name);
      listing.push_back(boost::trim_copy(entry.name + " " + entry.description));
    }
    UQDEEPONET_REQUIRE(matches.size() == 1,
                       "{}{}. Name one in '{}', as FILE:VARIABLE. It holds:\n  {}", path.string(),
                       name.empty() ? " does not hold just one array"
                                    : " has no variable '" + name + "'",
                       parameter, boost::join(listing, "\n  "));
    name = matches[0];
  }
  Array array = file->read(name);
  array.name = name;
  return array;
}

Array read_source(const Source &source, const std::string &parameter, const DataFiles &settings) {
  const std::vector<fs::path> paths = source.files();
  Array all = read_variable(paths[0], source, parameter, settings.decimal_mark);
  for (std::size_t f = 1; f < paths.size(); ++f) {
    Array next = read_variable(paths[f], source, parameter, settings.decimal_mark);
    const auto to_front = [&](Array array) {
      const std::size_t axis = declared_sample_axis(array, settings.sample_axis).value_or(0);
      UQDEEPONET_REQUIRE(!array.axes.empty(), "{} is a single number.", array.label);
      return samples_first(std::move(array), axis);
    };
    all = to_front(std::move(all));
    next = conformed(to_front(std::move(next)), grid_of(all), "the first file's");
    ArrayAxis &joined = all.axes[0];
    UQDEEPONET_REQUIRE(joined.calendar == next.axes[0].calendar,
                       "The times of {} cannot be compared with those of {}.", next.label,
                       all.label);
    require_memory(2. * sizeof(double) *
                       static_cast<double>(all.values.size() + next.values.size()),
                   source.pattern);
    joined.size += next.axes[0].size;
    joined.coordinates.insert(joined.coordinates.end(), next.axes[0].coordinates.begin(),
                              next.axes[0].coordinates.end());
    if (joined.coordinates.size() != joined.size)
      joined.coordinates.clear();
    all.values.insert(all.values.end(), next.values.begin(), next.values.end());
    all.counts_samples_first = true;
  }
  if (paths.size() > 1)
    all.label = source.pattern;
  return all;
}

} // namespace

std::vector<Array> read_sources(const std::string &list, const std::string &parameter,
                                const DataFiles &settings) {
  std::vector<Array> arrays;
  for (const std::string &source : split_list(list))
    arrays.push_back(read_source(Source(source), parameter, settings));
  return arrays;
}

std::string absolute_sources(const std::string &list, const fs::path &base) {
  std::vector<std::string> sources = split_list(list);
  for (std::string &source : sources)
    source = fs::absolute(base / source);
  return boost::join(sources, ", ");
}

std::vector<fs::path> files_of(const std::string &list) {
  std::vector<fs::path> all;
  for (const std::string &source : split_list(list))
    for (const fs::path &path : Source(source).files())
      all.push_back(path);
  return all;
}

} // namespace UQDeepONet
