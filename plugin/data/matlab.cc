#include <uqdeeponet/plugin/data/array.h>
#include <uqdeeponet/plugin/files/netcdf_file.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <boost/endian/conversion.hpp>
#include <matio.h>

#include <algorithm>
#include <array>

namespace UQDeepONet {
namespace {

using Variable = std::unique_ptr<matvar_t, void (*)(matvar_t *)>;

/// matio reports a damaged file in its log, and may hand out the variable all the same.
thread_local std::string complaint;

bool is_plain(const matvar_t &variable) {
  return variable.class_type >= MAT_C_DOUBLE && variable.class_type <= MAT_C_UINT64 &&
         variable.isComplex == 0;
}

std::vector<std::size_t> shape_of(const matvar_t &variable) {
  return {variable.dims, variable.dims + variable.rank};
}

template <class T>
void copy_as(const matvar_t &variable, std::vector<double> &values) {
  std::copy_n(static_cast<const T *>(variable.data), values.size(), values.begin());
}

/// In the order of matio's classes, from MAT_C_DOUBLE on.
constexpr std::array copiers = {
    copy_as<double>,       copy_as<float>,         copy_as<std::int8_t>,  copy_as<std::uint8_t>,
    copy_as<std::int16_t>, copy_as<std::uint16_t>, copy_as<std::int32_t>, copy_as<std::uint32_t>,
    copy_as<std::int64_t>, copy_as<std::uint64_t>};

/// matio reads zeros past the end of a file of version 5, whose elements each state their size.
void check_length(const std::filesystem::path &path) {
  std::ifstream file = open_for_reading(path);
  const bool is_big_endian = file.seekg(126).get() == 'M';
  const auto size = static_cast<std::streamoff>(std::filesystem::file_size(path));
  for (std::streamoff end = 128; end < size;) {
    std::array<unsigned char, 8> tag = {};
    file.seekg(end).read(reinterpret_cast<char *>(tag.data()), tag.size());
    end += 8 + static_cast<std::streamoff>(is_big_endian ? boost::endian::load_big_u32(&tag[4])
                                                         : boost::endian::load_little_u32(&tag[4]));
    UQDEEPONET_REQUIRE(end <= size, "{} is cut short.", path.string());
  }
}

class MatlabFile : public ArrayFile {
public:
  explicit MatlabFile(std::filesystem::path given) : path(std::move(given)) {
    const std::lock_guard lock(hdf5_mutex());
    if (Mat_GetVersion(open().get()) == MAT_FT_MAT5)
      check_length(path);
  }

  std::vector<Entry> entries() const override {
    const std::lock_guard lock(hdf5_mutex());
    const auto file = open();
    std::vector<Entry> found;
    while (const Variable variable{Mat_VarReadNextInfo(file.get()), Mat_VarFree}) {
      const std::vector<std::size_t> shape = shape_of(*variable);
      found.push_back(
          {variable->name != nullptr ? variable->name : "",
           is_plain(*variable) ? shape_text(shape) : "no plain real array",
           is_plain(*variable) && std::ranges::any_of(shape, [](auto n) { return n > 1; })});
    }
    UQDEEPONET_REQUIRE(complaint.empty() || Mat_GetVersion(file.get()) != MAT_FT_MAT73,
                       "Cannot list all of {}: {}. Save the plain arrays in a file of their own.",
                       path.string(), complaint);
    return found;
  }

  Array read(const std::string &name) const override {
    const std::lock_guard lock(hdf5_mutex());
    const auto file = open();
    const std::string label = path.string() + ":" + name;
    const Variable variable{Mat_VarReadInfo(file.get(), name.c_str()), Mat_VarFree};
    UQDEEPONET_REQUIRE(
        variable && is_plain(*variable),
        "{} is no plain real array. Save cells, structures, sparse and complex arrays as that.",
        label);
    // Version 5 takes at least a byte for each value, and packs at most 1,032 bytes into one.
    double count = 1;
    for (const std::size_t size : shape_of(*variable))
      count *= static_cast<double>(size);
    UQDEEPONET_REQUIRE(Mat_GetVersion(file.get()) == MAT_FT_MAT73 ||
                           count <= (variable->compression == MAT_COMPRESSION_NONE ? 1 : 1032) *
                                        static_cast<double>(std::filesystem::file_size(path)),
                       "{} claims the shape {}, more than the file can hold.", label,
                       shape_text(shape_of(*variable)));
    Array array = array_of_shape(shape_of(*variable), label);
    const int status = Mat_VarReadDataAll(file.get(), variable.get());
    UQDEEPONET_REQUIRE(status == 0 && complaint.empty() && variable->data != nullptr &&
                           variable->nbytes >=
                               array.values.size() * Mat_SizeOfClass(variable->class_type),
                       "{} is damaged or cut short. {}", label, complaint);
    copiers[variable->class_type - MAT_C_DOUBLE](*variable, array.values);
    array.from_matlab = true;
    return from_column_major(std::move(array));
  }

private:
  std::unique_ptr<mat_t, int (*)(mat_t *)> open() const {
    Mat_LogInitFunc("uqdeeponet", [](int /*level*/, auto *message) { complaint = message; });
    complaint.clear();
    mat_t *file = Mat_Open(path.c_str(), MAT_ACC_RDONLY);
    UQDEEPONET_REQUIRE(file != nullptr, "{} is a damaged MATLAB file. {}", path.string(),
                       complaint);
    return {file, Mat_Close};
  }

  std::filesystem::path path;
};

} // namespace

std::unique_ptr<ArrayFile> open_matlab(const std::filesystem::path &path) {
  return std::make_unique<MatlabFile>(path);
}

} // namespace UQDeepONet
