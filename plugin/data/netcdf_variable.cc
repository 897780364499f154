#include <uqdeeponet/plugin/data/netcdf_variable.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <netcdf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <map>

namespace UQDeepONet {
namespace {

using Name = std::array<char, NC_MAX_NAME + 1>;

/// What the library leaves where nothing was written. Bytes have no value to spare.
const std::map<int, double> default_fills = {{NC_SHORT, NC_FILL_SHORT},
                                             {NC_USHORT, NC_FILL_USHORT},
                                             {NC_INT, NC_FILL_INT},
                                             {NC_UINT, NC_FILL_UINT},
                                             {NC_INT64, static_cast<double>(NC_FILL_INT64)},
                                             {NC_FLOAT, NC_FILL_FLOAT},
                                             {NC_DOUBLE, NC_FILL_DOUBLE}};

bool is_floating(int type) {
  return type == NC_FLOAT || type == NC_DOUBLE;
}

} // namespace

NetcdfVariable::NetcdfVariable(int group, int id, const std::string &file,
                               const std::string &prefix)
    : group(group), id(id), label(file) {
  Name buffer = {};
  int rank = 0;
  check(nc_inq_var(group, id, buffer.data(), &type, &rank, nullptr, nullptr));
  short_name = buffer.data();
  name = prefix + short_name;
  label += ":" + name;
  check(nc_inq_type(group, type, nullptr, &item_size));
  dimensions.resize(rank);
  check(nc_inq_vardimid(group, id, dimensions.data()));
  for (const int dimension : dimensions) {
    ArrayAxis &axis = axes.emplace_back();
    check(nc_inq_dim(group, dimension, buffer.data(), &axis.size));
    // The library invents these names for plain HDF5.
    axis.name = std::strncmp(buffer.data(), "phony_dim_", 10) == 0 ? "" : buffer.data();
  }
}

void NetcdfVariable::check(int status) const {
  UQDEEPONET_REQUIRE(status == NC_NOERR, "Cannot read {}: {}.", label, nc_strerror(status));
}

bool NetcdfVariable::is_numeric() const {
  return type < NC_STRING && type != NC_CHAR;
}

int NetcdfVariable::type_of(const char *attribute) const {
  nc_type found = NC_NAT;
  return nc_inq_atttype(group, id, attribute, &found) == NC_NOERR ? found : NC_NAT;
}

std::string NetcdfVariable::text_attribute(const char *attribute) const {
  std::size_t size = 0;
  nc_inq_attlen(group, id, attribute, &size);
  std::string content(size, '\0');
  if (type_of(attribute) == NC_CHAR)
    check(nc_get_att_text(group, id, attribute, content.data()));
  else if (char *held = nullptr; type_of(attribute) == NC_STRING && size == 1) {
    check(nc_get_att_string(group, id, attribute, &held));
    content = held != nullptr ? held : "";
    nc_free_string(1, &held);
  }
  return content.substr(0, content.find('\0'));
}

std::vector<double> NetcdfVariable::numbers_of(const char *attribute) const {
  std::size_t size = 0;
  if (nc_inq_attlen(group, id, attribute, &size) != NC_NOERR)
    return {};
  std::vector<double> numbers(size);
  UQDEEPONET_REQUIRE(nc_get_att_double(group, id, attribute, numbers.data()) == NC_NOERR,
                     "The attribute {} of {} is not a number.", attribute, label);
  return numbers;
}

void NetcdfVariable::unpack(std::vector<double> &values) const {
  const double wrap = !is_floating(type) && text_attribute("_Unsigned") == "true"
                          ? std::ldexp(1., 8 * to_int(item_size))
                          : 0;
  // As it would be if it had the variable's own type.
  const auto stored = [&](double value) {
    return type == NC_FLOAT ? static_cast<float>(value) : value < 0 ? value + wrap : value;
  };
  std::vector<double> fills = numbers_of("_FillValue");
  if (fills.empty() && default_fills.contains(type) && !axes.empty() && !axes[0].name.empty())
    fills = {default_fills.at(type)};
  for (const double missing : numbers_of("missing_value"))
    fills.push_back(missing);
  std::ranges::transform(fills, fills.begin(), stored);

  const auto first_of = [&](const char *attribute, double otherwise) {
    const std::vector<double> numbers = numbers_of(attribute);
    return numbers.empty() ? otherwise : numbers[0];
  };
  const double factor = first_of("scale_factor", 1);
  const double offset = first_of("add_offset", 0);
  constexpr double endless = std::numeric_limits<double>::infinity();
  std::array<double, 2> range = {first_of("valid_min", -endless), first_of("valid_max", endless)};
  if (const std::vector<double> both = numbers_of("valid_range"); both.size() == 2)
    range = {both[0], both[1]};
  // A range is in packed units, unless it is floating and the values are not.
  const bool range_is_unpacked = !is_floating(type) && (is_floating(type_of("valid_range")) ||
                                                        is_floating(type_of("valid_min")) ||
                                                        is_floating(type_of("valid_max")));
  if (!range_is_unpacked)
    range = {stored(range[0]), stored(range[1])};

  for (double &value : values) {
    const double packed = stored(value);
    value = packed * factor + offset;
    const double tested = range_is_unpacked ? value : packed;
    if (tested < range[0] || tested > range[1] || std::ranges::find(fills, packed) != fills.end())
      value = std::numeric_limits<double>::quiet_NaN();
  }
}

Array NetcdfVariable::read() const {
  UQDEEPONET_REQUIRE(is_numeric(), "{} does not hold plain numbers.", label);
  Array array = array_of_shape(shape(), label);
  array.axes = axes;
  check(nc_get_var_double(group, id, array.values.data()));
  unpack(array.values);
  return array;
}

double NetcdfVariable::classic_bytes() const {
  auto data = static_cast<double>(item_size);
  for (const ArrayAxis &axis : axes)
    data *= static_cast<double>(axis.size);
  return data + static_cast<double>(20 + 4 * axes.size() + round_up(short_name.size(), 4)) +
         classic_attribute_bytes(group, id);
}

double classic_attribute_bytes(int group, int variable) {
  std::size_t bytes = 8;
  Name name = {};
  for (int index = 0; nc_inq_attname(group, variable, index, name.data()) == NC_NOERR; ++index) {
    nc_type type = NC_NAT;
    std::size_t count = 0;
    std::size_t item_size = 0;
    nc_inq_att(group, variable, name.data(), &type, &count);
    nc_inq_type(group, type, nullptr, &item_size);
    bytes += 12 + round_up(std::strlen(name.data()), 4) + round_up(count * item_size, 4);
  }
  return static_cast<double>(bytes);
}

} // namespace UQDeepONet
