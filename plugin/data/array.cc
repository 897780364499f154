#include <uqdeeponet/plugin/data/array.h>
#include <uqdeeponet/surrogate/base/allocator.h>
#include <uqdeeponet/surrogate/base/huge_pages.h>
#include <uqdeeponet/surrogate/base/index_range.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <algorithm>
#include <format>
#include <functional>
#include <numeric>

namespace UQDeepONet {
namespace {

std::vector<double> room_for(std::size_t count) {
  std::vector<double> values;
  values.reserve(count);
  prefer_huge_pages(values.data(), count * sizeof(double));
  return values;
}

} // namespace

std::vector<std::size_t> Array::shape() const {
  std::vector<std::size_t> sizes(axes.size());
  std::ranges::transform(axes, sizes.begin(), std::mem_fn(&ArrayAxis::size));
  return sizes;
}

Array array_of_shape(const std::vector<std::size_t> &shape, const std::string &label) {
  Array array{{}, {}, "", label};
  // In floating point, because a claimed size may overflow.
  double count = 1;
  for (const std::size_t size : shape) {
    array.axes.push_back({size});
    count *= static_cast<double>(size);
  }
  UQDEEPONET_REQUIRE(count > 0, "{} holds no values: its shape is {}.", label, shape_text(shape));
  // Rearranging it takes a second copy.
  require_memory(2 * sizeof(double) * count, label + ", of shape " + shape_text(shape) + ",");
  array.values = room_for(static_cast<std::size_t>(count));
  array.values.resize(static_cast<std::size_t>(count));
  return array;
}

std::string shape_text(const std::vector<std::size_t> &shape) {
  std::string result;
  for (const std::size_t size : shape)
    result += std::format("{}{}", result.empty() ? "" : ", ", size);
  return "(" + result + ")";
}

std::string describe(const Array &array) {
  std::string sizes;
  for (const ArrayAxis &axis : array.axes)
    sizes += std::format("{}{}{}{}", sizes.empty() ? "" : ", ", axis.name,
                         axis.name.empty() ? "" : ": ", axis.size);
  return std::format("{} has shape ({})", array.label, sizes);
}

Array rearranged(Array array, const std::vector<std::size_t> &order,
                 const std::vector<std::vector<std::size_t>> &picks) {
  std::vector<std::size_t> strides(array.axes.size(), 1);
  for (std::size_t d = strides.size(); d-- > 1;)
    strides[d - 1] = strides[d] * array.axes[d].size;

  // For each new axis, how far each of its entries lies into the values.
  std::vector<std::vector<std::size_t>> offsets;
  std::vector<ArrayAxis> axes;
  bool moves = !std::ranges::is_sorted(order);
  for (std::size_t k = 0; k < order.size(); ++k) {
    const ArrayAxis &from = array.axes[order[k]];
    const std::vector<std::size_t> all = index_range(0, from.size);
    const std::vector<std::size_t> &taken = k < picks.size() && !picks[k].empty() ? picks[k] : all;
    moves = moves || taken != all;
    axes.push_back({taken.size(), from.name, {}, from.calendar});
    offsets.emplace_back();
    for (const std::size_t i : taken) {
      offsets[k].push_back(i * strides[order[k]]);
      if (!from.coordinates.empty())
        axes[k].coordinates.push_back(from.coordinates[i]);
    }
  }
  array.axes = std::move(axes);
  if (!moves)
    return array;

  std::vector<std::size_t> lines = {0};
  for (std::size_t k = 0; k + 1 < offsets.size(); ++k) {
    std::vector<std::size_t> longer;
    longer.reserve(lines.size() * offsets[k].size());
    for (const std::size_t line : lines)
      for (const std::size_t offset : offsets[k])
        longer.push_back(line + offset);
    lines = std::move(longer);
  }
  std::vector<double> values = room_for(lines.size() * offsets.back().size());
  for (const std::size_t line : lines)
    for (const std::size_t offset : offsets.back())
      values.push_back(array.values[line + offset]);
  array.values = std::move(values);
  return array;
}

Array from_column_major(Array array) {
  std::ranges::reverse(array.axes);
  std::vector<std::size_t> order(array.axes.size());
  std::iota(order.rbegin(), order.rend(), 0);
  return rearranged(std::move(array), order);
}

} // namespace UQDeepONet
