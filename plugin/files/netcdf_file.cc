#include <uqdeeponet/plugin/files/netcdf_file.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <netcdf.h>

#include <numeric>
#include <utility>

namespace UQDeepONet {
namespace {

template <class T>
constexpr nc_type type_code = std::is_same_v<T, float>    ? NC_FLOAT
                              : std::is_same_v<T, double> ? NC_DOUBLE
                              : sizeof(T) == 1            ? NC_UBYTE
                                                          : NC_UINT64;

std::size_t slice_size(const std::vector<std::size_t> &shape) {
  return std::accumulate(shape.begin() + 1, shape.end(), std::size_t{1}, std::multiplies<>());
}

/// NetCDF would take a relative path such as "http://..." for a URL.
std::string local_name(const std::filesystem::path &path) {
  return std::filesystem::absolute(path).lexically_normal();
}

} // namespace

std::mutex &hdf5_mutex() {
  static std::mutex mutex;
  return mutex;
}

NetcdfFile::NetcdfFile(const std::filesystem::path &path) : file_name(path.string()) {
  const std::lock_guard lock(hdf5_mutex());
  const int status = nc_open(local_name(path).c_str(), NC_NOWRITE, &id);
  UQDEEPONET_REQUIRE(status == NC_NOERR, "Cannot open {}, which may be damaged or cut short: {}",
                     file_name, nc_strerror(status));
}

NetcdfFile::NetcdfFile(const PendingFile &pending)
    : file_name(pending.name().string()), pending(&pending) {
  make_room(0);
  const std::lock_guard lock(hdf5_mutex());
  check(nc_create(local_name(pending.path()).c_str(), NC_NETCDF4 | NC_CLOBBER, &id));
  check(nc_set_fill(id, NC_NOFILL, nullptr));
}

/// After a failed write HDF5 cannot close its file, and crashes when the program ends.
void NetcdfFile::make_room(std::size_t n_bytes) {
  constexpr std::size_t margin = std::size_t{1} << 19U;
  planned_bytes += n_bytes + 4096;
  if (planned_bytes + margin > ensured_bytes)
    pending->require_room(ensured_bytes = planned_bytes + 2 * margin);
}

NetcdfFile::~NetcdfFile() {
  const std::lock_guard lock(hdf5_mutex());
  if (id >= 0)
    nc_close(id);
}

void NetcdfFile::close() {
  const std::lock_guard lock(hdf5_mutex());
  check(nc_close(std::exchange(id, -1)));
}

void NetcdfFile::check(int status, const std::string &subject) const {
  UQDEEPONET_REQUIRE(status == NC_NOERR, "{}{}{}: {}{}", file_name, subject.empty() ? "" : ", ",
                     subject, nc_strerror(status),
                     status == NC_EHDFERR ? " (is the disk full?)" : "");
}

int NetcdfFile::variable_id(const std::string &variable) const {
  int result = NC_GLOBAL;
  if (!variable.empty())
    check(nc_inq_varid(id, variable.c_str(), &result), variable);
  return result;
}

std::vector<std::size_t> NetcdfFile::shape(int variable) const {
  int rank = 0;
  check(nc_inq_varndims(id, variable, &rank));
  UQDEEPONET_REQUIRE(rank > 0, "{} has a scalar where an array belongs.", file_name);
  std::vector<int> dimensions(rank);
  check(nc_inq_vardimid(id, variable, dimensions.data()));
  std::vector<std::size_t> sizes(rank);
  for (int d = 0; d < rank; ++d)
    check(nc_inq_dimlen(id, dimensions[d], &sizes[d]));
  return sizes;
}

template <class T>
void NetcdfFile::define(const std::string &variable, const std::vector<Dimension> &dimensions) {
  std::size_t n_bytes = sizeof(T);
  for (const Dimension &dimension : dimensions)
    n_bytes *= dimension.size;
  make_room(n_bytes);

  const std::lock_guard lock(hdf5_mutex());
  std::vector<int> ids;
  for (const auto &[name, size] : dimensions) {
    int &dimension = ids.emplace_back();
    std::size_t existing = size;
    if (nc_inq_dimid(id, name.c_str(), &dimension) == NC_NOERR)
      check(nc_inq_dimlen(id, dimension, &existing));
    else
      check(nc_def_dim(id, name.c_str(), size, &dimension), name);
    UQDEEPONET_REQUIRE(existing == size, "{}: the dimension '{}' has two sizes.", file_name, name);
  }
  int created = 0;
  check(nc_def_var(id, variable.c_str(), type_code<T>, static_cast<int>(ids.size()), ids.data(),
                   &created),
        variable);
}

template <class T>
void NetcdfFile::put(const std::string &variable, std::size_t first, Span<const T> values) {
  const std::lock_guard lock(hdf5_mutex());
  const int target = variable_id(variable);
  std::vector<std::size_t> counts = shape(target);
  std::vector<std::size_t> starts(counts.size());
  starts[0] = first;
  counts[0] = values.size() / slice_size(counts);
  check(nc_put_vara(id, target, starts.data(), counts.data(), values.data()), variable);
}

template <class T>
Matrix<T> NetcdfFile::read(const std::string &variable) const {
  const std::lock_guard lock(hdf5_mutex());
  int source = 0;
  if (nc_inq_varid(id, variable.c_str(), &source) == NC_ENOTVAR)
    return {};
  nc_type type = NC_NAT;
  check(nc_inq_vartype(id, source, &type), variable);
  UQDEEPONET_REQUIRE(type == type_code<T>, "{}: {} has the wrong type.", file_name, variable);
  const std::vector<std::size_t> sizes = shape(source);
  Matrix<T> values(sizes[0], slice_size(sizes));
  check(nc_get_var(id, source, values.data()), variable);
  return values;
}

void NetcdfFile::set_text(const std::string &name, const std::string &value,
                          const std::string &variable) {
  const std::lock_guard lock(hdf5_mutex());
  check(nc_put_att_text(id, variable_id(variable), name.c_str(), value.size(), value.data()), name);
}

void NetcdfFile::set_number(const std::string &name, double value) {
  const std::lock_guard lock(hdf5_mutex());
  check(nc_put_att_double(id, NC_GLOBAL, name.c_str(), NC_DOUBLE, 1, &value), name);
}

std::string NetcdfFile::get_text(const std::string &name) const {
  const std::lock_guard lock(hdf5_mutex());
  std::size_t size = 0;
  check(nc_inq_attlen(id, NC_GLOBAL, name.c_str(), &size), name);
  std::string value(size, ' ');
  check(nc_get_att_text(id, NC_GLOBAL, name.c_str(), value.data()), name);
  return value;
}

double NetcdfFile::get_number(const std::string &name) const {
  const std::lock_guard lock(hdf5_mutex());
  std::size_t size = 0;
  check(nc_inq_attlen(id, NC_GLOBAL, name.c_str(), &size), name);
  UQDEEPONET_REQUIRE(size == 1, "{}: {} is not one number.", file_name, name);
  double value = 0;
  check(nc_get_att_double(id, NC_GLOBAL, name.c_str(), &value), name);
  return value;
}

void NetcdfFile::set_format(const std::string &kind, int version) {
  set_text("format", kind);
  set_number("format_version", version);
}

void NetcdfFile::check_format(const std::string &kind, int version) const {
  UQDEEPONET_REQUIRE(get_text("format") == kind, "{} holds {}, not {}.", file_name,
                     get_text("format"), kind);
  UQDEEPONET_REQUIRE(get_number("format_version") <= version,
                     "{} has format version {}, and this release reads up to {}. Upgrade.",
                     file_name, get_number("format_version"), version);
}

#define UQDEEPONET_INSTANTIATE(T)                                                                  \
  template void NetcdfFile::define<T>(const std::string &, const std::vector<Dimension> &);        \
  template void NetcdfFile::put<T>(const std::string &, std::size_t, Span<const T>);               \
  template Matrix<T> NetcdfFile::read<T>(const std::string &) const
UQDEEPONET_INSTANTIATE(float);
UQDEEPONET_INSTANTIATE(double);
UQDEEPONET_INSTANTIATE(std::uint8_t);
UQDEEPONET_INSTANTIATE(std::uint64_t);

} // namespace UQDeepONet
