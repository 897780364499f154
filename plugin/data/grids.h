#pragma once

// Which axis of an array counts its samples, and how the others map to a model's points.

#include <uqdeeponet/plugin/data/array.h>

#include <optional>

namespace UQDeepONet {

/// The one that `Sample axis` names, or with "auto" the one that the file marks, if any.
std::optional<std::size_t> declared_sample_axis(const Array &array, const std::string &setting);

/// With that axis in front, and without the others of length one.
Array samples_first(Array array, std::size_t axis);

/// Of an array with its samples first. An axis without coordinates spans [0, 1].
Points grid_of(const Array &array);

/// An array with its samples first, on that grid. Axes are matched by name and entries by
/// coordinate where both sides have those, and otherwise by position. `owner` names the grid in
/// messages.
Array conformed(Array array, const Points &grid, const std::string &owner);

/// Every n-th point of each axis that is longer than `largest`, and no more than that many.
Points thinned(Points grid, std::size_t largest);

/// The model's points for a file's grid: axes in a fixed order and ascending, and without the
/// points that are not `present`.
Points model_points(const Points &file_grid, const std::vector<bool> &present);

} // namespace UQDeepONet
