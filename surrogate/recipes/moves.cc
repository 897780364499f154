#include <uqdeeponet/surrogate/recipes/moves.h>

#include <algorithm>
#include <functional>

namespace UQDeepONet {
namespace {

using Indices = std::vector<std::size_t>;

/// `change` sees a point's indices from the last axis backwards.
Indices sources_on(const Points &grid, const std::function<void(Indices &)> &change) {
  Indices sizes = grid.shape();
  std::ranges::reverse(sizes);
  Indices sources(grid.size());
  Indices index(sizes.size());
  for (std::size_t point = 0; point < sources.size(); ++point) {
    for (std::size_t d = 0, rest = point; d < sizes.size(); rest /= sizes[d++])
      index[d] = rest % sizes[d];
    change(index);
    for (std::size_t d = sizes.size(); d-- > 0;)
      sources[point] = sources[point] * sizes[d] + index[d];
  }
  return sources;
}

} // namespace

void Move::append(const Samples &from, std::size_t row, Samples &to) const {
  const auto moved = [&](Span<const double> values, const Indices &sources) {
    std::vector<double> result(sources.size());
    for (std::size_t i = 0; i < result.size(); ++i)
      result[i] = sign * values[sources[i]];
    return result;
  };
  to.inputs.append_row(moved(from.inputs.row(row), input_sources));
  to.outputs.append_row(moved(from.outputs.row(row), output_sources));
}

Move Move::then(const Move &next) const {
  Move both{next.input_sources, next.output_sources, sign * next.sign};
  for (std::size_t &source : both.input_sources)
    source = input_sources[source];
  for (std::size_t &source : both.output_sources)
    source = output_sources[source];
  return both;
}

std::vector<Move> candidate_moves(const Layout &layout) {
  const Points &in = layout.inputs[0].sensors;
  const Points &out = layout.output_points;
  std::vector<Move> moves;
  const auto add = [&](const std::string &name, double sign,
                       const std::function<void(Indices &)> &change) {
    moves.push_back({sources_on(in, change), sources_on(out, change), sign, name});
  };
  add("", 1, [](Indices &) {});
  const auto shared_size = [&](std::size_t d) -> std::size_t {
    if (in.scattered || out.scattered || d >= std::min(in.dimension(), out.dimension()))
      return 0;
    const std::size_t n = in.axes.rbegin()[static_cast<long>(d)].size();
    return n == out.axes.rbegin()[static_cast<long>(d)].size() ? n : 0;
  };
  for (std::size_t d = 0; shared_size(d) >= 4; ++d) {
    const std::size_t n = shared_size(d);
    const std::string axis = in.axes.rbegin()[static_cast<long>(d)].name;
    // Grids often leave out their last end, whose place the first then takes.
    for (const std::size_t end : {n - 1, n})
      for (const double sign : {1., -1.})
        add("a mirror of " + axis, sign, [=](Indices &i) { i[d] = (end - i[d]) % n; });
    if (shared_size(d + 1) == n)
      add("a swap of " + axis + " with the axis before it", 1,
          [=](Indices &i) { std::swap(i[d], i[d + 1]); });
    std::size_t step = divide_up(n, 16);
    while (n % step != 0)
      ++step;
    add("rolls of " + axis, 1, [=](Indices &i) { i[d] = (i[d] + step) % n; });
  }
  return moves;
}

Samples moved_rows(const Samples &samples, const std::vector<Move> &moves, std::size_t first,
                   std::size_t count) {
  Samples result{Matrix<double>(0, samples.inputs.n_columns()),
                 Matrix<double>(0, samples.outputs.n_columns())};
  for (std::size_t row = first; row < first + count; ++row)
    for (const Move &move : moves)
      move.append(samples, row, result);
  return result;
}

std::vector<Move> group_of(std::vector<Move> moves, const std::vector<Move> &generators,
                           std::size_t limit) {
  for (std::size_t i = 0; i < moves.size(); ++i)
    for (const Move &generator : generators) {
      Move next = moves[i].then(generator);
      if (moves.size() < limit && std::ranges::none_of(moves, [&](const Move &known) {
            return known.input_sources == next.input_sources && known.sign == next.sign;
          }))
        moves.push_back(std::move(next));
    }
  return moves;
}

} // namespace UQDeepONet
