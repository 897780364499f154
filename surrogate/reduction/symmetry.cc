#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/random.h>
#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/reduction/symmetry.h>

namespace UQDeepONet {

GridMove GridMove::of_input(const Layout &layout, std::size_t function,
                            const Transform &transform) {
  GridMove move(layout.inputs[function].sensors);
  for (std::size_t s = 0; s < layout.symmetries.size(); ++s) {
    const Symmetry &symmetry = layout.symmetries[s];
    move.add(symmetry.input_axis, symmetry.n_input_cells, transform.shifts[s],
             transform.mirrored[s]);
    if (transform.mirrored[s])
      move.factor *= symmetry.input_signs[function];
  }
  return move;
}

GridMove GridMove::of_output(const Layout &layout, std::size_t component,
                             const Transform &transform) {
  GridMove move(layout.output_points);
  for (std::size_t s = 0; s < layout.symmetries.size(); ++s) {
    const Symmetry &symmetry = layout.symmetries[s];
    const std::size_t ratio =
        symmetry.periodic() ? symmetry.n_output_cells / symmetry.n_input_cells : 0;
    move.add(symmetry.output_axis, symmetry.n_output_cells,
             transform.shifts[s] * static_cast<long>(ratio), transform.mirrored[s]);
    if (transform.mirrored[s])
      move.factor *= symmetry.output_signs[component];
  }
  return move;
}

void GridMove::add(std::size_t axis, std::size_t n_cells, long shift, bool mirrored) {
  const auto period = static_cast<long>(n_cells > 0 ? n_cells : points->axes[axis].size());
  moves[n_moves++] = {axis, static_cast<std::size_t>(period),
                      static_cast<std::size_t>((shift % period + period) % period), n_cells > 0,
                      mirrored};
}

const GridMove::AxisMove *GridMove::find(std::size_t axis) const {
  for (std::size_t i = 0; i < n_moves; ++i)
    if (moves[i].axis == axis)
      return &moves[i];
  return nullptr;
}

std::size_t GridMove::source_line(std::size_t line) const {
  if (n_moves == 0 || (n_moves == 1 && moves[0].axis + 1 == points->dimension()))
    return line;
  std::size_t source = 0;
  std::size_t stride = 1;
  for (std::size_t axis = points->dimension() - 1; axis-- > 0;) {
    const std::size_t n = points->axes[axis].size();
    const AxisMove *move = find(axis);
    source += stride * (move == nullptr ? line % n : move->source(line % n));
    stride *= n;
    line /= n;
  }
  return source;
}

void GridMove::apply(Span<const double> original, Span<double> moved) const {
  for_each_run([&](std::size_t to, std::size_t from, std::size_t count, long step) {
    const double *source = &original[from];
    for (std::size_t i = 0; i < count; ++i)
      moved[to + i] = factor * source[step * static_cast<long>(i)];
  });
}

void transform_input(const Layout &layout, const Transform &transform, Span<const double> original,
                     Span<double> moved) {
  for (std::size_t f = 0, first = 0; f < layout.inputs.size(); ++f) {
    const std::size_t n = layout.inputs[f].sensors.size();
    GridMove::of_input(layout, f, transform)
        .apply(original.subspan(first, n), moved.subspan(first, n));
    first += n;
  }
}

CanonicalForm::CanonicalForm(const Layout &layout)
    : layout(&layout), first_modes(2 * layout.symmetries.size(), layout.n_inputs()) {
  UQDEEPONET_REQUIRE(layout.symmetries.size() <= max_symmetries,
                     "At most {} axes can have symmetries.", max_symmetries);
  for (std::size_t s = 0; s < layout.symmetries.size(); ++s) {
    const Symmetry &symmetry = layout.symmetries[s];
    if (!symmetry.periodic())
      continue;
    std::size_t index = 0;
    for (const InputFunction &function : layout.inputs) {
      const std::vector<Axis> &axes = function.sensors.axes;
      std::size_t stride = 1;
      for (std::size_t d = symmetry.input_axis + 1; d < axes.size(); ++d)
        stride *= axes[d].size();
      for (std::size_t i = 0; i < function.sensors.size(); ++i, ++index) {
        const std::size_t cell = i / stride % axes[symmetry.input_axis].size();
        const double angle =
            2 * pi * static_cast<double>(cell) / static_cast<double>(symmetry.n_input_cells);
        if (cell == symmetry.n_input_cells)
          repeats.emplace_back(index, index - cell * stride);
        else if (&function == layout.inputs.data()) {
          first_modes(2 * s, index) = std::cos(angle);
          first_modes(2 * s + 1, index) = std::sin(angle);
        }
      }
    }
  }
}

Transform CanonicalForm::find(Span<const double> input) const {
  Transform transform;
  for (std::size_t s = 0; s < layout->symmetries.size(); ++s)
    if (const Symmetry &symmetry = layout->symmetries[s]; symmetry.periodic()) {
      const double phase =
          std::atan2(dot(input, first_modes.row(2 * s + 1)), dot(input, first_modes.row(2 * s)));
      transform.shifts[s] =
          std::lround(phase / (2 * pi) * static_cast<double>(symmetry.n_input_cells));
    }
  return transform;
}

double CanonicalForm::seam_mismatch(Span<const double> input) const {
  double sum = 0;
  for (const auto &[repeat, original] : repeats)
    sum += (input[repeat] - input[original]) * (input[repeat] - input[original]);
  return sum == 0 ? 0 : std::sqrt(sum) / norm(input);
}

std::vector<Transform> CanonicalForm::variants(Span<const double> input,
                                               bool and_neighbours) const {
  const std::vector<Symmetry> &symmetries = layout->symmetries;
  std::vector<Transform> mirrors(1);
  for (std::size_t s = 0; s < symmetries.size(); ++s)
    for (std::size_t i = 0, n = symmetries[s].mirrors() ? mirrors.size() : 0; i < n; ++i) {
      mirrors.push_back(mirrors[i]);
      mirrors.back().mirrored[s] = true;
    }

  std::vector<Transform> result;
  std::vector<double> image(input.size());
  for (Transform transform : mirrors) {
    transform_input(*layout, transform, input, image);
    transform.shifts = find(image).shifts;
    result.push_back(transform);
    for (std::size_t s = 0; s < symmetries.size(); ++s)
      if (and_neighbours && symmetries[s].periodic())
        for (const long step : {-1, 1}) {
          result.push_back(transform);
          result.back().shifts[s] += step;
        }
  }
  return result;
}

} // namespace UQDeepONet
