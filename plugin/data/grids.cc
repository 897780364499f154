#include <uqdeeponet/plugin/data/grids.h>
#include <uqdeeponet/surrogate/base/index_range.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <format>
#include <functional>
#include <numeric>

namespace UQDeepONet {
namespace {

/// Begins the name of an axis whose coordinates no file gave.
const std::string invented = "axis_";

bool is_real(const Axis &axis) {
  return !boost::starts_with(axis.name, invented);
}

/// "latitude" and "Lat" are one.
std::string plain_name(const std::string &name) {
  const std::string lower = boost::to_lower_copy(name);
  return lower == "latitude" ? "lat" : lower == "longitude" ? "lon" : lower;
}

template <class Values>
std::vector<std::size_t> ascending_order(const Values &values) {
  std::vector<std::size_t> order = index_range(0, values.size());
  std::ranges::stable_sort(order, [&](auto a, auto b) { return values[a] < values[b]; });
  return order;
}

std::vector<std::size_t> find_coordinates(const ArrayAxis &axis, const Axis &wanted,
                                          const std::string &label, const std::string &owner) {
  const std::vector<double> &x = axis.coordinates;
  const std::vector<std::size_t> order = ascending_order(x);
  // Allows for coordinates that were rounded.
  const double slack = 1e-3 * (x[order.back()] - x[order.front()]) / static_cast<double>(x.size());
  std::vector<std::size_t> picks;
  for (const double value : wanted.coordinates) {
    const auto found = std::lower_bound(order.begin(), order.end(), value - slack,
                                        [&](std::size_t i, double bound) { return x[i] < bound; });
    UQDEEPONET_REQUIRE(found != order.end() && x[*found] <= value + slack,
                       "{} has no {} = {:g}, which {} grid has. Its own span [{:g}, {:g}].", label,
                       axis.name, value, owner, x[order.front()], x[order.back()]);
    picks.push_back(*found);
  }
  return picks;
}

} // namespace

std::optional<std::size_t> declared_sample_axis(const Array &array, const std::string &setting) {
  const std::vector<ArrayAxis> &axes = array.axes;
  if (array.counts_samples_first || setting == "first")
    return 0;
  if (setting == "last")
    return std::max<std::size_t>(axes.size(), 1) - 1;
  const auto first_that = [&](const auto &test) -> std::optional<std::size_t> {
    const auto found = std::ranges::find_if(axes, test);
    return found == axes.end() ? std::nullopt : std::optional(found - axes.begin());
  };
  if (setting != "auto") {
    const auto named = first_that([&](const ArrayAxis &axis) { return axis.name == setting; });
    UQDEEPONET_REQUIRE(named.has_value(), "Sample axis is '{}', but {}.", setting, describe(array));
    return named;
  }
  const auto by_name = first_that([](const ArrayAxis &axis) {
    const std::string name = plain_name(axis.name);
    return name == "sample" || name == "samples" || name == "query" || name == "realization";
  });
  // A time after an axis without coordinates may well be that of each sample's solution.
  const auto time = first_that(std::mem_fn(&ArrayAxis::is_time));
  return by_name                                                ? by_name
         : time && (*time == 0 || !axes[0].coordinates.empty()) ? time
                                                                : std::nullopt;
}

Array samples_first(Array array, std::size_t axis) {
  std::vector<std::size_t> order = {axis};
  for (std::size_t d = 0; d < array.axes.size(); ++d)
    if (d != axis && array.axes[d].size > 1)
      order.push_back(d);
  array = rearranged(std::move(array), order);
  array.counts_samples_first = true;
  return array;
}

Points grid_of(const Array &array) {
  Points grid;
  for (std::size_t d = 1; d < array.axes.size(); ++d) {
    const ArrayAxis &axis = array.axes[d];
    grid.axes.push_back(axis.coordinates.empty()
                            ? uniform_axis(std::format("{}{}", invented, d), axis.size)
                            : Axis{axis.name, axis.coordinates});
  }
  return grid;
}

Array conformed(Array array, const Points &grid, const std::string &owner) {
  std::vector<Axis> axes = grid.scattered ? std::vector<Axis>() : grid.axes;
  std::erase_if(axes, [](const Axis &a) { return a.size() == 1; });
  std::vector<std::size_t> order = {0};
  for (const Axis &wanted : axes)
    for (std::size_t d = 1; d < array.axes.size(); ++d)
      if (plain_name(array.axes[d].name) == plain_name(wanted.name))
        order.push_back(d);
  if (order.size() != array.axes.size() || order.size() != axes.size() + 1)
    order = index_range(0, array.axes.size());

  std::vector<std::vector<std::size_t>> picks(order.size());
  for (std::size_t k = 1; k < order.size() && order.size() == axes.size() + 1; ++k)
    if (const ArrayAxis &axis = array.axes[order[k]];
        !axis.coordinates.empty() && is_real(axes[k - 1]))
      picks[k] = find_coordinates(axis, axes[k - 1], array.label, owner);
  array = rearranged(std::move(array), order, picks);

  const std::vector<std::size_t> shape = grid_of(array).shape();
  const std::vector<std::size_t> wanted = Points{axes}.shape();
  const bool is_flat =
      (shape.size() <= 1 || wanted.size() <= 1) && grid_of(array).size() == grid.size();
  UQDEEPONET_REQUIRE(shape == wanted || is_flat,
                     "Each sample of {} has shape {}, but {} grid has {}.", array.label,
                     shape_text(shape), owner, shape_text(grid.shape()));
  return array;
}

Points thinned(Points grid, std::size_t largest) {
  for (Axis &axis : grid.axes)
    if (largest > 0 && axis.size() > largest) {
      UQDEEPONET_REQUIRE(is_real(axis), "'Largest axis' needs files with coordinates.");
      for (std::size_t i = 0; i < largest; ++i)
        axis.coordinates[i] = axis.coordinates[i * (axis.size() / largest)];
      axis.coordinates.resize(largest);
    }
  return grid;
}

Points model_points(const Points &file_grid, const std::vector<bool> &present) {
  Array places{{{1}}, std::vector<double>(file_grid.size())};
  std::iota(places.values.begin(), places.values.end(), 0);
  Points points = file_grid;
  if (!file_grid.scattered) {
    std::vector<std::string> names;
    for (const Axis &axis : file_grid.axes) {
      places.axes.push_back({axis.size(), axis.name, axis.coordinates});
      names.push_back(plain_name(axis.name));
    }
    std::vector<std::size_t> order = {0};
    std::vector<std::vector<std::size_t>> picks(1);
    for (const std::size_t d : ascending_order(names)) {
      order.push_back(d + 1);
      picks.push_back(ascending_order(file_grid.axes[d].coordinates));
    }
    places = rearranged(std::move(places), order, picks);
    points = grid_of(places);
  }

  const Matrix<double> coordinates = points.coordinates();
  std::vector<std::size_t> rows;
  for (std::size_t i = 0; i < places.values.size(); ++i)
    if (const auto place = static_cast<std::size_t>(places.values[i]); present[place]) {
      rows.push_back(i);
      points.places.push_back(place);
    }
  if (rows.size() < present.size()) {
    points.scattered = true;
    for (std::size_t d = 0; d < points.dimension(); ++d) {
      points.axes[d].coordinates.clear();
      for (const std::size_t row : rows)
        points.axes[d].coordinates.push_back(coordinates(row, d));
    }
  }
  if (points.places == index_range(0, present.size()) && points.axes == file_grid.axes)
    return file_grid;
  points.file_axes = file_grid.axes;
  points.file_is_scattered = file_grid.scattered;
  return points;
}

} // namespace UQDeepONet
