#include <uqdeeponet/surrogate/base/interpolation.h>
#include <uqdeeponet/surrogate/base/require.h>

namespace UQDeepONet {
namespace {

std::array<double, 4> lagrange_weights(Span<const double> nodes, double x) {
  std::array<double, 4> weights = {};
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    weights[k] = 1;
    for (std::size_t j = 0; j < nodes.size(); ++j)
      if (j != k)
        weights[k] *= (x - nodes[j]) / (nodes[k] - nodes[j]);
  }
  return weights;
}

} // namespace

Stencil cubic_stencil(const Axis &axis, double x) {
  const std::vector<double> &nodes = axis.coordinates;
  // Allows for coordinates that were rounded to single precision.
  const double slack = 1e-6 * (nodes.back() - nodes.front());
  UQDEEPONET_REQUIRE(x >= nodes.front() - slack && x <= nodes.back() + slack,
                     "The coordinate {} = {:g} lies outside the grid, which spans [{:g}, {:g}].",
                     axis.name, x, nodes.front(), nodes.back());

  const std::size_t width = std::min<std::size_t>(4, nodes.size());
  const std::size_t above = std::upper_bound(nodes.begin(), nodes.end(), x) - nodes.begin();
  const std::size_t first = std::min(std::max<std::size_t>(above, 2) - 2, nodes.size() - width);
  Stencil stencil;
  for (std::size_t k = 0; k < width; ++k)
    stencil.indices[k] = first + k;
  stencil.weights = lagrange_weights({&nodes[first], width}, x);
  return stencil;
}

Stencil periodic_cubic_stencil(const Axis &axis, std::size_t n_cells, double x) {
  const auto period = static_cast<double>(n_cells);
  double position = (x - axis.coordinates.front()) / spacing(axis);
  position -= period * std::floor(position / period);
  const auto cell = static_cast<std::size_t>(position);
  Stencil stencil;
  for (std::size_t k = 0; k < 4; ++k)
    stencil.indices[k] = (cell + n_cells + k - 1) % n_cells;
  stencil.weights = even_cubic_weights(position - static_cast<double>(cell));
  return stencil;
}

bool is_evenly_spaced(const Axis &axis) {
  const std::vector<double> &x = axis.coordinates;
  const Axis even = uniform_axis("", x.size(), x.front(), x.back());
  return x.size() > 1 &&
         std::equal(x.begin(), x.end(), even.coordinates.begin(), [&](double a, double b) {
           return std::abs(a - b) <= 1e-6 * (x.back() - x.front());
         });
}

} // namespace UQDeepONet
