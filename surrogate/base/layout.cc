#include <uqdeeponet/surrogate/base/interpolation.h>
#include <uqdeeponet/surrogate/base/layout.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <algorithm>

namespace UQDeepONet {
namespace {

void validate_points(const Points &points, const std::string &owner) {
  for (const Axis &axis : points.axes) {
    const std::vector<double> &x = axis.coordinates;
    UQDEEPONET_REQUIRE(!x.empty() && all_finite(x), "Axis '{}' of {} is empty or not finite.",
                       axis.name, owner);
    if (points.scattered)
      UQDEEPONET_REQUIRE(x.size() == points.size(),
                         "The scattered points of {} need equally long axes.", owner);
    else
      UQDEEPONET_REQUIRE(std::ranges::adjacent_find(x, std::greater_equal<>()) == x.end(),
                         "Axis '{}' of {} must ascend.", axis.name, owner);
  }
}

void validate_symmetric_axis(const Points &points, std::size_t index, std::size_t n_cells) {
  UQDEEPONET_REQUIRE(
      !points.scattered && index < points.dimension(),
      "A symmetry names an axis that is not a grid axis of every input and of the output.");
  const Axis &axis = points.axes[index];
  UQDEEPONET_REQUIRE(n_cells == 0 || axis.size() == n_cells || axis.size() == n_cells + 1,
                     "Axis '{}' has {} points, which does not fit a period of {} cells.", axis.name,
                     axis.size(), n_cells);
  UQDEEPONET_REQUIRE(is_evenly_spaced(axis), "Axis '{}' must be evenly spaced to have a symmetry.",
                     axis.name);
}

} // namespace

std::size_t Layout::n_inputs() const {
  std::size_t count = 0;
  for (const InputFunction &function : inputs)
    count += function.sensors.size();
  return count;
}

void Layout::validate() const {
  UQDEEPONET_REQUIRE(!inputs.empty() && !components.empty() && output_points.dimension() > 0,
                     "A layout needs an input function, an output component and an output axis.");
  for (const InputFunction &function : inputs)
    validate_points(function.sensors, "input '" + function.name + "'");
  validate_points(output_points, "the output");

  for (const Symmetry &symmetry : symmetries) {
    for (const InputFunction &function : inputs)
      validate_symmetric_axis(function.sensors, symmetry.input_axis, symmetry.n_input_cells);
    validate_symmetric_axis(output_points, symmetry.output_axis, symmetry.n_output_cells);
    UQDEEPONET_REQUIRE(symmetry.periodic()
                           ? symmetry.n_output_cells > 0 &&
                                 symmetry.n_output_cells % symmetry.n_input_cells == 0
                           : symmetry.n_output_cells == 0,
                       "A periodic symmetry needs a whole number of output cells per input cell.");
    UQDEEPONET_REQUIRE(
        !symmetry.mirrors() || (symmetry.input_signs.size() == inputs.size() &&
                                symmetry.output_signs.size() == components.size()),
        "A mirror symmetry needs one sign per input function and per output component.");
    for (const Symmetry &other : symmetries)
      UQDEEPONET_REQUIRE(
          &other == &symmetry || (other.input_axis != symmetry.input_axis &&
                                  other.output_axis != symmetry.output_axis),
          "Two symmetries name the same axis; one can be both periodic and a mirror.");
  }
}

} // namespace UQDeepONet
