#include <uqdeeponet/surrogate/base/grid_function.h>
#include <uqdeeponet/surrogate/base/interpolation.h>
#include <uqdeeponet/surrogate/base/require.h>

namespace UQDeepONet {

GridFunction::GridFunction(const Points &grid, Span<const double> values)
    : dimension(grid.dimension()), values(values.begin(), values.end()) {
  UQDEEPONET_REQUIRE(!grid.scattered && dimension >= 1 && dimension <= 3 &&
                         values.size() == grid.size(),
                     "A grid function needs a grid of one to three axes, and one value per point.");
  for (std::size_t d = 0; d < dimension; ++d) {
    const Axis &axis = grid.axes[d];
    UQDEEPONET_REQUIRE(axis.size() >= 4 && is_evenly_spaced(axis),
                       "Axis '{}' of a grid function needs at least four evenly spaced points.",
                       axis.name);
    origins[d] = axis.coordinates[0];
    cells_per_length[d] = 1 / spacing(axis);
    sizes[d] = axis.size();
  }
}

double GridFunction::operator()(const double *x) const {
  std::array<std::array<double, 4>, 3> weights; // NOLINT: only `dimension` of them are used
  std::size_t corner = 0;
  for (std::size_t d = 0; d < dimension; ++d) {
    const double position = (x[d] - origins[d]) * cells_per_length[d];
    const auto cell = static_cast<std::size_t>(
        std::min(std::max(1., position), static_cast<double>(sizes[d] - 3)));
    weights[d] = even_cubic_weights(position - static_cast<double>(cell));
    corner = corner * sizes[d] + cell - 1;
  }
  const auto along = [&](std::size_t d, std::size_t stride, const double *first,
                         const auto &inner) {
    return weights[d][0] * inner(first) + weights[d][1] * inner(first + stride) +
           weights[d][2] * inner(first + 2 * stride) + weights[d][3] * inner(first + 3 * stride);
  };
  const std::size_t last = dimension - 1;
  const auto line = [&](const double *first) {
    return along(last, 1, first, [](const double *value) { return *value; });
  };
  const auto plane = [&](const double *first) { return along(last - 1, sizes[last], first, line); };
  const double *first = &values[corner];
  return dimension == 1   ? line(first)
         : dimension == 2 ? plane(first)
                          : along(0, sizes[1] * sizes[2], first, plane);
}

} // namespace UQDeepONet
