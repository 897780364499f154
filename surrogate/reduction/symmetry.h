#pragma once

#include <uqdeeponet/surrogate/base/layout.h>

#include <array>

namespace UQDeepONet {

/// A layout declares at most one symmetry per axis, and this many in all.
inline constexpr std::size_t max_symmetries = 4;

/// Along the axis of each of a layout's symmetries, the moved function at cell i is the original at
/// cell i + shift, or at that cell's mirror image.
struct Transform {
  /// In input cells.
  std::array<long, max_symmetries> shifts = {};
  std::array<bool, max_symmetries> mirrored = {};

  /// Only for a transform without mirrors.
  Transform inverse() const {
    Transform result;
    for (std::size_t s = 0; s < max_symmetries; ++s)
      result.shifts[s] = -shifts[s];
    return result;
  }
};

/// A transform as a rearrangement of the values on one grid.
class GridMove {
public:
  static GridMove of_input(const Layout &layout, std::size_t function, const Transform &transform);
  static GridMove of_output(const Layout &layout, std::size_t component,
                            const Transform &transform);

  /// Calls `copy(to, from, count, step)` for runs within grid lines, where the moved values at
  /// to, to + 1, ... are sign() times the original ones at from, from + step, ...
  template <class Copy>
  void for_each_run(const Copy &copy) const {
    const std::size_t length =
        points->scattered || points->axes.empty() ? points->size() : points->axes.back().size();
    const AxisMove *last = find(points->dimension() - 1);
    const std::size_t n_lines = points->size() / length;
    for (std::size_t line = 0; line < n_lines; ++line) {
      const std::size_t from = source_line(line) * length;
      if (last == nullptr) {
        copy(line * length, from, length, 1);
        continue;
      }
      for (std::size_t i = 0, count = 0; i < length; i += count) {
        const std::size_t source = last->source(i);
        count = std::min(length - i, last->mirrored ? source + 1 : last->period - source);
        copy(line * length + i, from + source, count, last->mirrored ? -1 : 1);
      }
    }
  }

  double sign() const { return factor; }

  void apply(Span<const double> original, Span<double> moved) const;

private:
  struct AxisMove {
    std::size_t axis = 0;
    /// The number of cells if periodic, else of points.
    std::size_t period = 1;
    std::size_t shift = 0;
    bool periodic = false;
    bool mirrored = false;

    std::size_t source(std::size_t i) const {
      const std::size_t cell = (i + shift) % period;
      return !mirrored ? cell : periodic ? (period - cell) % period : period - 1 - cell;
    }
  };

  explicit GridMove(const Points &grid) : points(&grid) {}
  void add(std::size_t axis, std::size_t n_cells, long shift, bool mirrored);
  const AxisMove *find(std::size_t axis) const;
  std::size_t source_line(std::size_t line) const;

  const Points *points;
  std::array<AxisMove, max_symmetries> moves = {};
  std::size_t n_moves = 0;
  double factor = 1;
};

void transform_input(const Layout &layout, const Transform &transform, Span<const double> original,
                     Span<double> moved);

/// Rolls inputs by whole cells until their first Fourier mode along each periodic axis has phase
/// zero. The networks then need not learn translations.
class CanonicalForm {
public:
  /// The layout must outlive this object.
  explicit CanonicalForm(const Layout &layout);

  /// The input must be finite.
  Transform find(Span<const double> input) const;

  /// How much points that should repeat others differ from them, relative to the input's norm. A
  /// roll drops these points, so the guard has to look here.
  double seam_mismatch(Span<const double> input) const;

  /// Transforms that take `input` to each of its mirror images in canonical form. With
  /// `and_neighbours`, also to the rolls of one cell either way, which cover the edges of the form.
  std::vector<Transform> variants(Span<const double> input, bool and_neighbours) const;

private:
  const Layout *layout;
  /// Two rows per symmetry: the first mode's cosine and sine at every input value.
  Matrix<double> first_modes;
  std::vector<std::pair<std::size_t, std::size_t>> repeats;
};

} // namespace UQDeepONet
