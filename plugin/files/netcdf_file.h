#pragma once

#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/surrogate/base/matrix.h>

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <string>

namespace UQDeepONet {

/// Neither NetCDF nor HDF5 is thread-safe, so whoever calls them holds this.
std::mutex &hdf5_mutex();

struct Dimension {
  std::string name;
  std::size_t size;
};

/// A NetCDF-4 file of float, double or 8- and 64-bit unsigned arrays. Attributes of the variable ""
/// are the file's.
class NetcdfFile {
public:
  /// For reading.
  explicit NetcdfFile(const std::filesystem::path &path);
  /// A new one, in a file that must outlive it.
  explicit NetcdfFile(const PendingFile &pending);
  ~NetcdfFile();
  NetcdfFile(const NetcdfFile &) = delete;
  NetcdfFile &operator=(const NetcdfFile &) = delete;

  /// For the library's own functions.
  int handle() const { return id; }

  /// Unlike the destructor, reports a failure to write.
  void close();

  /// Dimensions of the same name are shared.
  template <class T>
  void define(const std::string &variable, const std::vector<Dimension> &dimensions);

  /// Whole slices along the first dimension, from `first` on.
  template <class T>
  void put(const std::string &variable, std::size_t first, Span<const T> values);

  template <class T>
  void write(const std::string &variable, const std::vector<Dimension> &dimensions,
             Span<const T> values) {
    define<T>(variable, dimensions);
    put(variable, 0, values);
  }

  /// The first dimension gives the rows, and the others the columns. Empty if there is no such
  /// variable.
  template <class T>
  Matrix<T> read(const std::string &variable) const;

  void set_text(const std::string &name, const std::string &value,
                const std::string &variable = "");
  void set_number(const std::string &name, double value);
  std::string get_text(const std::string &name) const;
  double get_number(const std::string &name) const;

  /// Stamps a new file with what it holds.
  void set_format(const std::string &kind, int version);
  /// Throws unless the file holds that, in no later version.
  void check_format(const std::string &kind, int version) const;

private:
  void check(int status, const std::string &subject = "") const;
  int variable_id(const std::string &variable) const;
  std::vector<std::size_t> shape(int variable) const;

  void make_room(std::size_t n_bytes);

  std::string file_name;
  const PendingFile *pending = nullptr;
  std::size_t planned_bytes = 0;
  std::size_t ensured_bytes = 0;
  int id = -1;
};

} // namespace UQDeepONet
