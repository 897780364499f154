#pragma once

#include <uqdeeponet/plugin/data/array.h>

namespace UQDeepONet {

/// An HDF5 file's arrays of bools, by name. h5py stores them as enumerations whose type has no
/// name, and NetCDF-C passes over those. Empty for any other kind of file.
std::vector<Array> read_hdf5_bools(const std::filesystem::path &path);

} // namespace UQDeepONet
