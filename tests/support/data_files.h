#pragma once

// Writes arrays as other programs do, with the formats' own libraries.

#include <uqdeeponet/plugin/data/data_files.h>

#include <gtest/gtest.h>
#include <netcdf.h>

#include <map>

namespace UQDeepONet {

inline const std::string public_data = SOURCE_DIRECTORY "/../shared/data/";

#define SKIP_WITHOUT_PUBLIC_DATA()                                                                 \
  if (!std::filesystem::exists(public_data))                                                       \
  GTEST_SKIP() << "The public data are not in " << public_data

inline Array read_array(const std::string &source, const DataFiles &settings = {}) {
  return read_sources(source, "Inputs", settings).at(0);
}

/// One variable, and a coordinate variable for each of its axes that has coordinates.
struct NetcdfContent {
  Array array;
  int format = NC_NETCDF4;
  nc_type type = NC_DOUBLE;
  /// In the variable's type, but for scale_factor and add_offset.
  std::map<std::string, std::vector<double>> attributes = {};
  std::string time_units = "days since 2000-01-01";

  void write(const std::string &path) const {
    const auto check = [](int status) { EXPECT_EQ(status, NC_NOERR) << nc_strerror(status); };
    int file = 0;
    check(nc_create(path.c_str(), format, &file));
    std::vector<int> dimensions;
    std::map<int, const std::vector<double> *> values;
    int id = 0;
    for (const ArrayAxis &axis : array.axes) {
      check(nc_def_dim(file, axis.name.c_str(), axis.size, &dimensions.emplace_back()));
      if (axis.coordinates.empty())
        continue;
      check(nc_def_var(file, axis.name.c_str(), NC_DOUBLE, 1, &dimensions.back(), &id));
      values[id] = &axis.coordinates;
      if (axis.name == "time")
        check(nc_put_att_text(file, id, "units", time_units.size(), time_units.c_str()));
    }
    check(nc_def_var(file, array.name.c_str(), type, to_int(dimensions.size()), dimensions.data(),
                     &id));
    values[id] = &array.values;
    if (format == NC_NETCDF4)
      check(nc_def_var_deflate(file, id, 1, 1, 1));
    for (const auto &[name, numbers] : attributes)
      check(nc_put_att_double(file, id, name.c_str(),
                              name == "scale_factor" || name == "add_offset" ? NC_DOUBLE : type,
                              numbers.size(), numbers.data()));
    check(nc_enddef(file));
    for (const auto &[variable, numbers] : values)
      check(nc_put_var_double(file, variable, numbers->data()));
    check(nc_close(file));
  }
};

} // namespace UQDeepONet
