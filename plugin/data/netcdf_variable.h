#pragma once

#include <uqdeeponet/plugin/data/array.h>

namespace UQDeepONet {

/// One variable of an open NetCDF or HDF5 file. The caller holds hdf5_mutex().
class NetcdfVariable {
public:
  NetcdfVariable(int group, int id, const std::string &file, const std::string &prefix);

  int group;
  /// With its groups, as in "fields/u".
  std::string name;
  std::string short_name;
  std::vector<int> dimensions;
  /// With the dimensions' sizes and names.
  std::vector<ArrayAxis> axes;

  bool is_numeric() const;
  std::vector<std::size_t> shape() const { return Array{axes, {}}.shape(); }

  /// Empty if there is none.
  std::string text_attribute(const char *attribute) const;

  /// Unpacked, with NaN for fill values and outside the valid range, as the CF conventions say.
  Array read() const;

  /// A lower bound of what this takes in a classic file.
  double classic_bytes() const;

private:
  std::vector<double> numbers_of(const char *attribute) const;
  int type_of(const char *attribute) const;
  void unpack(std::vector<double> &values) const;
  void check(int status) const;

  int id;
  std::string label;
  int type = 0;
  std::size_t item_size = 0;
};

/// What the attributes of a variable, or with NC_GLOBAL of the file, take in a classic file.
double classic_attribute_bytes(int group, int variable);

} // namespace UQDeepONet
