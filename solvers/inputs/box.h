#pragma once

#include <uqdeeponet/surrogate/base/matrix.h>
#include <uqdeeponet/surrogate/base/random.h>

namespace UQDeepONet {

/// Numbers that are uniform between bounds. One bound serves all numbers.
struct Box {
  std::vector<double> low = {0};
  std::vector<double> high = {1};

  /// Throws unless the bounds fit that many numbers.
  void validate(std::size_t n) const;

  void draw(RandomKey key, Span<double> values) const;

  /// Point `index` of a Sobol sequence with a random digital shift, from its coordinate `first` on.
  /// Coordinates past the 3,667 that are tabulated are drawn independently.
  void spread(RandomKey key, std::size_t index, std::size_t first, Span<double> values) const;
};

} // namespace UQDeepONet
