#include <uqdeeponet/solvers/inputs/box.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <boost/random/sobol.hpp>

namespace UQDeepONet {
namespace {

double between(const Box &box, std::size_t i, double share) {
  const double low = box.low[i % box.low.size()];
  return low + share * (box.high[i % box.high.size()] - low);
}

} // namespace

void Box::validate(std::size_t n) const {
  for (const std::vector<double> *bounds : {&low, &high})
    UQDEEPONET_REQUIRE((bounds->size() == 1 || bounds->size() == n) && all_finite(*bounds),
                       "A box for {} numbers needs one finite bound or one for each, but has {}.",
                       n, bounds->size());
  for (std::size_t i = 0; i < n; ++i)
    UQDEEPONET_REQUIRE(between(*this, i, 0) <= between(*this, i, 1),
                       "Lower bound {} of a box (counting from 0) lies above its upper bound.", i);
}

void Box::draw(RandomKey key, Span<double> values) const {
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = between(*this, i, key[i].uniform());
}

void Box::spread(RandomKey key, std::size_t index, std::size_t first, Span<double> values) const {
  draw(key[0][index][first], values);
  const std::size_t end = std::min<std::size_t>(first + values.size(),
                                                boost::random::default_sobol_table::max_dimension);
  // Boost leaves out the sequence's first point, the origin.
  boost::random::sobol sequence(end);
  sequence.seed(std::max<std::size_t>(index, 1) - 1);
  for (std::size_t d = 0; d < end; ++d) {
    const std::uint64_t bits = (index == 0 ? 0 : sequence()) ^ key[1][d].bits();
    if (d >= first)
      values[d - first] = between(*this, d - first, static_cast<double>(bits >> 11U) * 0x1p-53);
  }
}

} // namespace UQDeepONet
