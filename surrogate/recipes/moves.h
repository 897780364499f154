#pragma once

// Rearrangements of samples on a grid, which may turn out to be symmetries.

#include <uqdeeponet/surrogate/base/layout.h>

namespace UQDeepONet {

/// The moved sample's value i is `sign` times the original's at the i-th source.
struct Move {
  std::vector<std::size_t> input_sources;
  std::vector<std::size_t> output_sources;
  double sign = 1;
  std::string name = {};

  void append(const Samples &from, std::size_t row, Samples &to) const;
  Move then(const Move &next) const;
};

/// The first is the identity. The input's axes are taken to be the output's last ones.
std::vector<Move> candidate_moves(const Layout &layout);

/// The moves and their products with the generators, up to that many.
std::vector<Move> group_of(std::vector<Move> moves, const std::vector<Move> &generators,
                           std::size_t limit);

/// Each of those rows under each move.
Samples moved_rows(const Samples &samples, const std::vector<Move> &moves, std::size_t first,
                   std::size_t count);

} // namespace UQDeepONet
