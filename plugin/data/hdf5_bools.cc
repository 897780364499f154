#include <uqdeeponet/plugin/data/hdf5_bools.h>
#include <uqdeeponet/plugin/files/netcdf_file.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <hdf5.h>

#include <algorithm>
#include <format>

namespace UQDeepONet {
namespace {

struct Handle {
  explicit Handle(hid_t id) : id(id) {}
  ~Handle() {
    if (id >= 0)
      H5Idec_ref(id);
  }
  Handle(const Handle &) = delete;
  Handle &operator=(const Handle &) = delete;

  hid_t id;
};

} // namespace

std::vector<Array> read_hdf5_bools(const std::filesystem::path &path) {
  const std::lock_guard lock(hdf5_mutex());
  // As NetCDF-C does; failures are reported by what is returned.
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  std::vector<std::string> names;
  const auto note = [](hid_t, const char *name, const H5L_info_t *link, void *list) {
    if (link->type == H5L_TYPE_HARD)
      static_cast<std::vector<std::string> *>(list)->emplace_back(name);
    return 0;
  };
  H5Lvisit(file.id, H5_INDEX_NAME, H5_ITER_INC, note, &names);

  std::vector<Array> arrays;
  for (const std::string &name : names) {
    const Handle dataset(H5Dopen2(file.id, name.c_str(), H5P_DEFAULT));
    const Handle type(H5Dget_type(dataset.id));
    const Handle space(H5Dget_space(dataset.id));
    if (H5Tget_class(type.id) != H5T_ENUM || H5Tget_size(type.id) != 1 ||
        H5Sget_simple_extent_npoints(space.id) < 2)
      continue;
    std::vector<hsize_t> shape(H5Sget_simple_extent_ndims(space.id));
    H5Sget_simple_extent_dims(space.id, shape.data(), nullptr);
    Array &array = arrays.emplace_back(
        array_of_shape({shape.begin(), shape.end()}, std::format("{}:{}", path.string(), name)));
    array.name = name;
    std::vector<std::int8_t> bytes(array.values.size());
    UQDEEPONET_REQUIRE(H5Dread(dataset.id, type.id, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()) >=
                           0,
                       "Cannot read {}.", array.label);
    std::ranges::copy(bytes, array.values.begin());
  }
  return arrays;
}

} // namespace UQDeepONet
