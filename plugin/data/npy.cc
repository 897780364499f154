#include <uqdeeponet/plugin/data/npy.h>
#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <boost/endian/conversion.hpp>

#include <algorithm>
#include <cstring>
#include <format>
#include <limits>
#include <map>
#include <regex>

namespace UQDeepONet {
namespace {

constexpr char own_order = boost::endian::order::native == boost::endian::order::big ? '>' : '<';

/// The bits of an IEEE half-precision number.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const auto exponent = static_cast<int>(bits >> 10U & 31U);
    const auto mantissa = static_cast<double>(bits & 1023U);
    const double magnitude = exponent == 31  ? std::numeric_limits<double>::infinity()
                             : exponent == 0 ? std::ldexp(mantissa, -24)
                                             : std::ldexp(mantissa + 1024, exponent - 25);
    return (bits >> 15U) == 1 ? -magnitude : magnitude;
  }
};

template <class T>
void decode(char *bytes, bool swaps, Span<double> values) {
  for (double &value : values) {
    if (swaps)
      std::reverse(bytes, bytes + sizeof(T));
    T stored;
    std::memcpy(&stored, bytes, sizeof(T));
    value = static_cast<double>(stored);
    bytes += sizeof(T);
  }
}

using Decoder = void (*)(char *, bool, Span<double>);

const std::map<std::string, Decoder> decoders = {
    {"b1", decode<std::uint8_t>},
    {"u1", decode<std::uint8_t>},
    {"u2", decode<std::uint16_t>},
    {"u4", decode<std::uint32_t>},
    {"u8", decode<std::uint64_t>},
    {"i1", decode<std::int8_t>},
    {"i2", decode<std::int16_t>},
    {"i4", decode<std::int32_t>},
    {"i8", decode<std::int64_t>},
    {"f2", decode<Half>},
    {"f4", decode<float>},
    {"f8", decode<double>},
    {"f" + std::to_string(sizeof(long double)), decode<long double>}};

struct Header {
  /// For example "<f8".
  std::string type;
  bool fortran_order = false;
  std::vector<std::size_t> shape;
  std::size_t n_bytes = 0;
};

std::string read_bytes(const NpyStream &stream, std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(stream.read(bytes.data(), count));
  return bytes;
}

Header read_header(const NpyStream &stream) {
  const std::string start = read_bytes(stream, 8);
  UQDEEPONET_REQUIRE(start.size() == 8 && start.starts_with("\x93NUMPY"),
                     "{} is not a NumPy .npy file. Write one with numpy.save.", stream.label);
  const std::string size_field = read_bytes(stream, start[6] == 1 ? 2 : 4);
  std::size_t size = 0;
  for (auto byte = size_field.rbegin(); byte != size_field.rend(); ++byte)
    size = size << 8U | static_cast<unsigned char>(*byte);
  UQDEEPONET_REQUIRE(size <= 4096, "{} has a header that is too long for a plain array.",
                     stream.label);
  const std::string dictionary = read_bytes(stream, size);

  const auto field = [&](const std::string &key, const std::regex &pattern) {
    std::smatch match;
    UQDEEPONET_REQUIRE(std::regex_search(dictionary, match, pattern),
                       "{} has a damaged header: it lacks a plain '{}'.", stream.label, key);
    return match.str(1);
  };
  static const std::regex type(R"(descr['"] *: *['"]?(\[|[^'"]*))");
  static const std::regex order(R"(fortran_order['"] *: *(True|False))");
  static const std::regex shape(R"(shape['"] *: *\(([0-9L, ]*)\))");
  static const std::regex number("[0-9]+");
  Header header{field("descr", type),
                field("fortran_order", order) == "True",
                {},
                start.size() + size_field.size() + dictionary.size()};
  const std::string sizes = field("shape", shape);
  for (std::sregex_iterator i(sizes.begin(), sizes.end(), number), end; i != end; ++i) {
    UQDEEPONET_REQUIRE(i->length() <= 15, "{} claims an impossible shape.", stream.label);
    header.shape.push_back(std::stoull(i->str()));
  }
  return header;
}

class NpyFile : public ArrayFile {
public:
  explicit NpyFile(std::filesystem::path path) : path(std::move(path)) {}

  std::vector<Entry> entries() const override { return {{"", "one array without a name"}}; }

  Array read(const std::string & /*name*/) const override {
    std::ifstream file = open_for_reading(path);
    return read_npy({[&](char *to, std::size_t count) {
                       return file.read(to, static_cast<std::streamsize>(count)).gcount();
                     },
                     std::filesystem::file_size(path), path.string(),
                     "np.load(" + python_string(path) + ", allow_pickle=True)"});
  }

private:
  std::filesystem::path path;
};

} // namespace

ArrayFile::Entry describe_npy(const NpyStream &stream, const std::string &name) {
  const Header header = read_header(stream);
  return {name, header.type == "|O" ? "pickled objects" : shape_text(header.shape),
          std::ranges::any_of(header.shape, [](std::size_t n) { return n > 1; })};
}

Array read_npy(const NpyStream &stream) {
  const Header header = read_header(stream);
  UQDEEPONET_REQUIRE(
      header.type != "|O",
      "{} holds pickled Python objects, which can run code and are never loaded. If you trust the "
      "file, this line of Python saves its parts as arr_0, arr_1, ... of plain.npz:\n  import "
      "numpy as np; np.savez('plain.npz', *[np.asarray(part, float) for part in {}])",
      stream.label, stream.python);
  const auto decoder =
      decoders.find(header.type.substr(std::min<std::size_t>(header.type.size(), 1)));
  UQDEEPONET_REQUIRE(decoder != decoders.end(),
                     "{} holds values of type '{}', not plain real numbers. Save it with "
                     "numpy.save(name, array.astype(float)).",
                     stream.label, header.type == "[" ? "record" : header.type);
  const std::size_t item_size = std::stoul(header.type.substr(2));
  auto claimed = static_cast<double>(item_size);
  for (const std::size_t size : header.shape)
    claimed *= static_cast<double>(size);
  const std::uintmax_t available =
      stream.size - std::min<std::uintmax_t>(header.n_bytes, stream.size);
  UQDEEPONET_REQUIRE(claimed == static_cast<double>(available),
                     "{} should hold an array of shape {}, but has {} bytes of data. It is cut "
                     "short, or holds several arrays.",
                     stream.label, shape_text(header.shape), available);

  Array array = array_of_shape(header.shape, stream.label);
  constexpr std::size_t block = std::size_t{1} << 15U;
  for (std::size_t first = 0; first < array.values.size(); first += block) {
    const Span<double> values =
        Span<double>(array.values).subspan(first, std::min(block, array.values.size() - first));
    std::string bytes = read_bytes(stream, values.size() * item_size);
    UQDEEPONET_REQUIRE(bytes.size() == values.size() * item_size, "Cannot read all of {}.",
                       stream.label);
    decoder->second(bytes.data(), header.type[0] == (own_order == '<' ? '>' : '<'), values);
  }
  // A zip archive verifies its checksum on reaching the end.
  read_bytes(stream, 1);
  if (header.fortran_order)
    return from_column_major(std::move(array));
  return array;
}

std::string npy_header(const std::string &type, const std::vector<std::size_t> &shape) {
  std::string dictionary =
      std::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': (", own_order, type);
  for (const std::size_t size : shape)
    dictionary += std::format("{}, ", size);
  dictionary += ")}";
  const std::size_t size = round_up(dictionary.size() + 11, 64) - 10;
  dictionary.resize(size - 1, ' ');
  return std::format("\x93NUMPY\x01{}{}{}{}\n", '\0', static_cast<char>(size % 256),
                     static_cast<char>(size / 256), dictionary);
}

std::string python_string(const std::string &content) {
  std::string literal = "'";
  for (const char c : content)
    literal += c == '\n' ? "\\n" : c == '\'' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return literal + "'";
}

std::unique_ptr<ArrayFile> open_npy(const std::filesystem::path &path) {
  return std::make_unique<NpyFile>(path);
}

} // namespace UQDeepONet
