#pragma once

#include <uqdeeponet/surrogate/base/points.h>

#include <filesystem>
#include <memory>

namespace UQDeepONet {

/// One dimension of an array, with what its file says of it.
struct ArrayAxis {
  std::size_t size = 0;
  /// Empty in the formats that have no names.
  std::string name = {};
  /// Empty if there are none. Those of a time are in seconds.
  std::vector<double> coordinates = {};
  /// Not empty if this is a time. Times of the same calendar can be compared.
  std::string calendar = {};

  bool is_time() const { return !calendar.empty(); }
};

/// Numbers with a shape, last axis fastest. Missing values are NaN.
struct Array {
  std::vector<ArrayAxis> axes;
  std::vector<double> values;
  /// The variable's name, and for messages the file's too.
  std::string name = {};
  std::string label = {};
  /// MATLAB's users count samples along either end.
  bool from_matlab = false;
  bool counts_samples_first = false;

  std::vector<std::size_t> shape() const;
};

/// Zeros. Throws, before allocating, if they would not fit in memory.
Array array_of_shape(const std::vector<std::size_t> &shape, const std::string &label);

/// For example "(3, 101)".
std::string shape_text(const std::vector<std::size_t> &shape);

/// For example "u.nc:u has shape (time: 3, x: 101)".
std::string describe(const Array &array);

/// Axis k of the result is axis `order[k]`, and takes the entries `picks[k]` of it, or all if those
/// are empty. Axes that are not named must have length one.
Array rearranged(Array array, const std::vector<std::size_t> &order,
                 const std::vector<std::vector<std::size_t>> &picks = {});

/// From an array whose values have the first axis fastest.
Array from_column_major(Array array);

/// A file of one array or of several.
class ArrayFile {
public:
  struct Entry {
    std::string name;
    /// For example "(3, 101)", or why it cannot be read.
    std::string description;
    /// Unlike coordinates, bounds and single numbers.
    bool is_data = true;
  };

  virtual ~ArrayFile() = default;

  virtual std::vector<Entry> entries() const = 0;

  /// The name is one of the entries', unless a table takes it for a choice of columns.
  virtual Array read(const std::string &name) const = 0;
  virtual bool takes_any_name() const { return false; }
};

/// Of a text table.
enum class DecimalMark { automatic, point, comma };

std::unique_ptr<ArrayFile> open_npy(const std::filesystem::path &path);
std::unique_ptr<ArrayFile> open_npz(const std::filesystem::path &path);
std::unique_ptr<ArrayFile> open_matlab(const std::filesystem::path &path);
std::unique_ptr<ArrayFile> open_netcdf(const std::filesystem::path &path);
std::unique_ptr<ArrayFile> open_table(const std::filesystem::path &path, DecimalMark mark);

} // namespace UQDeepONet
