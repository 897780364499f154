#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

namespace UQDeepONet {

/// `first`, `first` + 1, ...
inline std::vector<std::size_t> index_range(std::size_t first, std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

} // namespace UQDeepONet
