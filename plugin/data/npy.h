#pragma once

// NumPy's format of one array.

#include <uqdeeponet/plugin/data/array.h>

#include <functional>

namespace UQDeepONet {

/// The bytes of one .npy file, from its start.
struct NpyStream {
  /// Returns fewer than it was asked for only at the end.
  std::function<std::size_t(char *to, std::size_t count)> read;
  std::uintmax_t size = 0;
  /// For messages.
  std::string label;
  /// A Python expression for the array, for the message that says how to convert a pickled one.
  std::string python;
};

/// Reads the header alone.
ArrayFile::Entry describe_npy(const NpyStream &stream, const std::string &name);

/// Floats, integers or bools, in either byte order and either axis order. Nothing is ever
/// unpickled.
Array read_npy(const NpyStream &stream);

/// What precedes the values of an array of that type, such as "f8", in this machine's byte order.
std::string npy_header(const std::string &type, const std::vector<std::size_t> &shape);

/// A literal that Python reads as this text.
std::string python_string(const std::string &content);

} // namespace UQDeepONet
