// Feeds any bytes to the parsers that are our own. They may throw an Error, and nothing else.

#include <uqdeeponet/plugin/data/cf_time.h>
#include <uqdeeponet/plugin/data/npy.h>
#include <uqdeeponet/plugin/data/table.h>
#include <uqdeeponet/surrogate/base/error.h>

#include <functional>
#include <numeric>

namespace {

using namespace UQDeepONet;

void check(const std::function<Array()> &parse) {
  try {
    const Array array = parse();
    const std::vector<std::size_t> shape = array.shape();
    if (array.values.size() !=
        std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>()))
      throw std::logic_error("The shape does not fit the values.");
  } catch (const Error &) { // NOLINT(bugprone-empty-catch): rejecting the input is correct.
  }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  const std::string bytes(data, data + size);
  for (const DecimalMark mark : {DecimalMark::automatic, DecimalMark::comma})
    check([&] { return Table(bytes, "table", mark).array; });

  std::size_t position = 0;
  const auto read = [&](char *to, std::size_t count) {
    const std::size_t n_read = bytes.copy(to, count, position);
    position += n_read;
    return n_read;
  };
  check([&] { return read_npy({read, size, "array", ""}); });

  ArrayAxis axis{1, "time", {1}};
  apply_time_units(bytes, size % 2 == 0 ? "" : "noleap", axis);
  return 0;
}
