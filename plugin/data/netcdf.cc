#include <uqdeeponet/plugin/data/cf_time.h>
#include <uqdeeponet/plugin/data/hdf5_bools.h>
#include <uqdeeponet/plugin/data/netcdf_variable.h>
#include <uqdeeponet/plugin/files/netcdf_file.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <boost/algorithm/string.hpp>
#include <netcdf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <format>
#include <set>

namespace UQDeepONet {
namespace {

class NetcdfArrays : public ArrayFile {
public:
  explicit NetcdfArrays(const std::filesystem::path &path)
      : bools(read_hdf5_bools(path)), file(path), file_name(path.string()) {
    const std::lock_guard lock(hdf5_mutex());
    add_group(file.handle(), "");
    int format = 0;
    nc_inq_format(file.handle(), &format);
    if (format != NC_FORMAT_NETCDF4 && format != NC_FORMAT_NETCDF4_CLASSIC)
      check_classic_size(std::filesystem::file_size(path), format != NC_FORMAT_CLASSIC);
  }

  std::vector<Entry> entries() const override {
    const std::lock_guard lock(hdf5_mutex());
    std::set<std::string> helpers;
    std::size_t most_axes = 0;
    for (const NetcdfVariable &variable : variables)
      for (const char *attribute : {"bounds", "climatology", "coordinates"}) {
        std::vector<std::string> names;
        boost::split(names, variable.text_attribute(attribute), boost::is_space());
        helpers.insert(names.begin(), names.end());
      }
    const auto may_be_data = [&](const NetcdfVariable &variable) {
      return variable.is_numeric() && !helpers.contains(variable.short_name) &&
             !boost::ends_with(variable.short_name, "_bnds") && !variable.axes.empty() &&
             variable.short_name != variable.axes[0].name;
    };
    for (const NetcdfVariable &variable : variables)
      most_axes = std::max(most_axes, may_be_data(variable) ? variable.axes.size() : 0);

    std::vector<Entry> found;
    for (const NetcdfVariable &variable : variables) {
      std::vector<std::string> sizes;
      sizes.reserve(variable.axes.size());
      for (const ArrayAxis &axis : variable.axes)
        sizes.push_back(std::format("{}{}{}", axis.name, axis.name.empty() ? "" : ": ", axis.size));
      // Beside fields, a list with units is a coordinate.
      const bool is_list =
          variable.axes.size() == 1 && most_axes > 1 && !variable.text_attribute("units").empty();
      found.push_back(
          {variable.name, "(" + boost::join(sizes, ", ") + ")", may_be_data(variable) && !is_list});
    }
    for (const Array &array : bools)
      found.push_back({array.name, shape_text(array.shape())});
    return found;
  }

  Array read(const std::string &name) const override {
    if (const auto found = find_bools(name); found != bools.end())
      return *found;
    const std::lock_guard lock(hdf5_mutex());
    const NetcdfVariable &variable =
        *std::ranges::find_if(variables, [&](const auto &one) { return one.name == name; });
    Array array = variable.read();
    for (std::size_t d = 0; d < array.axes.size(); ++d)
      if (const NetcdfVariable *coordinate = coordinate_of(variable, d)) {
        ArrayAxis &axis = array.axes[d];
        axis.name = coordinate->short_name;
        axis.coordinates = coordinate->read().values;
        UQDEEPONET_REQUIRE(all_finite(axis.coordinates),
                           "{}: the coordinate {} has missing values.", file_name, axis.name);
        apply_time_units(coordinate->text_attribute("units"),
                         coordinate->text_attribute("calendar"), axis);
        if (!axis.is_time() && (coordinate->text_attribute("axis") == "T" || axis.name == "time"))
          axis.calendar = "no calendar, in " + coordinate->text_attribute("units");
      }
    return array;
  }

private:
  std::vector<Array>::const_iterator find_bools(const std::string &name) const {
    return std::ranges::find_if(bools, [&](const Array &one) { return one.name == name; });
  }

  void add_group(int group, const std::string &prefix) {
    int count = 0;
    nc_inq_nvars(group, &count);
    for (int id = 0; id < count; ++id)
      if (NetcdfVariable variable(group, id, file_name, prefix);
          find_bools(variable.name) == bools.end())
        variables.push_back(std::move(variable));
    count = 0;
    nc_inq_grps(group, &count, nullptr);
    std::vector<int> groups(count);
    nc_inq_grps(group, nullptr, groups.data());
    for (const int inner : groups) {
      std::array<char, NC_MAX_NAME + 1> name = {};
      nc_inq_grpname(inner, name.data());
      add_group(inner, prefix + name.data() + "/");
    }
  }

  /// The library reads zeros past the end of a classic file, without an error.
  void check_classic_size(std::uintmax_t size, bool has_long_offsets) const {
    double needed = 24 + classic_attribute_bytes(file.handle(), NC_GLOBAL);
    std::array<char, NC_MAX_NAME + 1> name = {};
    for (int id = 0; nc_inq_dimname(file.handle(), id, name.data()) == NC_NOERR; ++id)
      needed += static_cast<double>(8 + round_up(std::strlen(name.data()), 4));
    for (const NetcdfVariable &variable : variables)
      needed += variable.classic_bytes() + (has_long_offsets ? 4 : 0);
    UQDEEPONET_REQUIRE(needed <= static_cast<double>(size),
                       "{} is cut short: its header describes {:g} bytes, and it has {}.",
                       file_name, needed, size);
  }

  /// The list of the dimension's name, or else the only one on that dimension that has units.
  const NetcdfVariable *coordinate_of(const NetcdfVariable &variable, std::size_t d) const {
    std::vector<const NetcdfVariable *> with_units;
    for (const NetcdfVariable &other : variables) {
      if (&other == &variable || variable.axes[d].name.empty() || !other.is_numeric() ||
          other.dimensions != std::vector{variable.dimensions[d]})
        continue;
      if (other.short_name == variable.axes[d].name)
        return &other;
      if (!other.text_attribute("units").empty())
        with_units.push_back(&other);
    }
    if (with_units.size() != 1)
      return nullptr;
    // Unlike a quantity that merely lies on that dimension.
    const std::vector<double> x = with_units[0]->read().values;
    const auto is_strict = [&](auto order) {
      return std::ranges::adjacent_find(x, order) == x.end();
    };
    return is_strict(std::less_equal()) || is_strict(std::greater_equal()) ? with_units[0]
                                                                           : nullptr;
  }

  std::vector<Array> bools;
  NetcdfFile file;
  std::string file_name;
  std::vector<NetcdfVariable> variables;
};

} // namespace

std::unique_ptr<ArrayFile> open_netcdf(const std::filesystem::path &path) {
  return std::make_unique<NetcdfArrays>(path);
}

} // namespace UQDeepONet
