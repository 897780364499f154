#include <uqdeeponet/plugin/data/grids.h>
#include <uqdeeponet/plugin/data/pairs.h>
#include <uqdeeponet/surrogate/base/index_range.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <algorithm>
#include <format>
#include <map>
#include <set>
#include <unordered_map>

namespace UQDeepONet {
namespace {

std::size_t row_size(const Array &array) {
  return array.values.size() / array.axes[0].size;
}

Array rows_of(Array array, const std::vector<std::size_t> &rows) {
  const std::vector<std::size_t> order = index_range(0, array.axes.size());
  return rearranged(std::move(array), order, {rows});
}

/// Where files do not say, it is the first axis if the lengths allow, and else the only length that
/// all arrays have.
void find_sample_axes(const std::vector<Array *> &arrays, const std::string &setting,
                      std::size_t n_points) {
  std::vector<std::vector<std::size_t>> candidates;
  std::string listing;
  for (const Array *array : arrays) {
    const std::optional<std::size_t> declared = declared_sample_axis(*array, setting);
    std::vector<std::size_t> &own = candidates.emplace_back();
    for (std::size_t d = 0; d < array->axes.size(); ++d)
      if (declared ? d == *declared : array->axes[d].size > 1)
        own.push_back(d);
    UQDEEPONET_REQUIRE(!own.empty(), "{} is a single number.", array->label);
    listing += "\n  " + describe(*array);
  }
  const auto length = [&](std::size_t a, std::size_t axis) { return arrays[a]->axes[axis].size; };
  const auto having = [&](std::size_t a, std::size_t n) {
    std::vector<std::size_t> axes = candidates[a];
    std::erase_if(axes, [&](auto d) { return length(a, d) != n; });
    return axes;
  };
  std::set<std::size_t> counts;
  for (const std::size_t axis : candidates[0]) {
    const std::size_t n = length(0, axis);
    bool fits = n_points == 0 || arrays.back()->values.size() == n * n_points || n == n_points;
    for (std::size_t a = 0; a < arrays.size(); ++a)
      fits = fits && !having(a, n).empty();
    if (fits)
      counts.insert(n);
  }

  bool are_declared = true;
  bool first_axes_fit = counts.contains(length(0, candidates[0][0]));
  for (std::size_t a = 0; a < arrays.size(); ++a) {
    are_declared = are_declared && candidates[a].size() == 1;
    first_axes_fit = first_axes_fit && !arrays[a]->from_matlab &&
                     length(a, candidates[a][0]) == length(0, candidates[0][0]);
  }
  for (std::size_t a = 0; a < arrays.size(); ++a) {
    const std::vector<std::size_t> axes = are_declared || first_axes_fit
                                              ? std::vector{candidates[a][0]}
                                          : counts.size() == 1 ? having(a, *counts.begin())
                                                               : std::vector<std::size_t>();
    UQDEEPONET_REQUIRE(axes.size() == 1, "{}{}",
                       counts.empty()
                           ? "The files do not hold equally many samples along any axis."
                           : "It is not clear which axis counts the samples. Set 'Sample axis' in "
                             "subsection Data files to first, last or a name.",
                       listing);
    candidates[a] = axes;
  }
  for (std::size_t a = 0; a < arrays.size(); ++a)
    *arrays[a] = samples_first(std::move(*arrays[a]), candidates[a][0]);
}

/// Keeps the times that all arrays have, in their order.
void pair_by_time(const std::vector<Array *> &arrays, Progress &progress) {
  std::map<double, std::vector<std::size_t>> rows_at;
  for (std::size_t a = 0; a < arrays.size(); ++a) {
    const ArrayAxis &axis = arrays[a]->axes[0];
    UQDEEPONET_REQUIRE(axis.calendar == arrays[0]->axes[0].calendar,
                       "The times of {} ({}) cannot be compared with those of {} ({}).",
                       arrays[a]->label, axis.calendar, arrays[0]->label,
                       arrays[0]->axes[0].calendar);
    // Dates are matched to the second, and plain numbers in single precision.
    const bool is_date = axis.calendar.find(" in ") == std::string::npos;
    for (std::size_t i = 0; i < axis.size; ++i) {
      const double time = axis.coordinates[i];
      std::vector<std::size_t> &rows =
          rows_at[is_date ? std::round(time) : static_cast<float>(time)];
      UQDEEPONET_REQUIRE(rows.size() <= a,
                         "{} holds one time twice; the second is step {} (counting from 0).",
                         arrays[a]->label, i);
      if (rows.size() == a)
        rows.push_back(i);
    }
  }
  std::vector<std::vector<std::size_t>> picks(arrays.size());
  for (const auto &[time, rows] : rows_at)
    for (std::size_t a = 0; a < rows.size() && rows.size() == arrays.size(); ++a)
      picks[a].push_back(rows[a]);
  UQDEEPONET_REQUIRE(!picks[0].empty(), "{} and {} have no time in common.", arrays[0]->label,
                     arrays.back()->label);
  if (picks[0].size() < rows_at.size())
    progress.begin(std::format("Leaving out {} of {} times, which not all files have",
                               rows_at.size() - picks[0].size(), rows_at.size()),
                   0);
  for (std::size_t a = 0; a < arrays.size(); ++a)
    *arrays[a] = rows_of(std::move(*arrays[a]), picks[a]);
}

void group_by_input(PairedArrays &pairs, Array points, Progress &progress) {
  std::unordered_map<std::string, std::size_t> group_of;
  std::vector<std::vector<std::size_t>> groups;
  const std::size_t dimension = row_size(points);
  std::size_t n_missing = 0;
  for (std::size_t row = 0; row < pairs.size(); ++row) {
    const auto is_missing = [row](const Array &array) {
      return !all_finite(
          Span<const double>(array.values).subspan(row * row_size(array), row_size(array)));
    };
    if (is_missing(points) || std::ranges::any_of(pairs.outputs, is_missing)) {
      ++n_missing;
      continue;
    }
    std::string bytes;
    for (const Array &input : pairs.inputs)
      bytes.append(reinterpret_cast<const char *>(&input.values[row * row_size(input)]),
                   sizeof(double) * row_size(input));
    const auto [found, is_new] = group_of.try_emplace(std::move(bytes), groups.size());
    (is_new ? groups.emplace_back() : groups[found->second]).push_back(row);
  }
  UQDEEPONET_REQUIRE(!groups.empty(), "Every row of {} or of its outputs has a missing value.",
                     points.label);
  progress.begin(
      std::format(
          "{} rows hold {} distinct inputs{}", pairs.size(), groups.size(),
          n_missing > 0 ? std::format("; leaving out {} rows with missing values", n_missing) : ""),
      0);

  std::size_t n_points = 0;
  for (const std::vector<std::size_t> &rows : groups)
    n_points = std::max(n_points, rows.size());
  require_memory(
      16. * static_cast<double>(groups.size() * n_points * (dimension + pairs.outputs.size())),
      points.label);
  std::vector<std::size_t> firsts;
  std::vector<std::size_t> padded;
  for (const std::vector<std::size_t> &rows : groups) {
    firsts.push_back(rows[0]);
    for (std::size_t k = 0; k < n_points; ++k)
      padded.push_back(rows[k % rows.size()]);
  }
  for (Array &input : pairs.inputs)
    input = rows_of(std::move(input), firsts);
  for (Array &output : pairs.outputs) {
    output = rows_of(std::move(output), padded);
    output.axes = {{groups.size()}, {n_points}};
  }
  pairs.own_points = rows_of(std::move(points), padded);
  pairs.own_points.axes = {{groups.size()}, {n_points}, {dimension}};
}

/// Several columns of one value per row are components.
void split_columns(std::vector<Array> &outputs) {
  const Array all = outputs[0];
  if (outputs.size() > 1 || all.axes.size() != 2)
    return;
  outputs.clear();
  for (std::size_t c = 0; c < all.axes[1].size; ++c) {
    outputs.push_back(rearranged(all, {0, 1}, {{}, {c}}));
    outputs.back().name += std::format("_{}", c);
  }
}

void place_outputs(PairedArrays &pairs, std::vector<Array> points, Progress &progress) {
  const std::size_t n_values = row_size(pairs.outputs[0]);
  const std::vector<std::size_t> shape = points[0].shape();
  for (const Array &array : points)
    UQDEEPONET_REQUIRE(all_finite(array.values) || shape[0] == pairs.size(),
                       "{} has missing coordinates.", array.label);
  if (points.size() > 1 || points[0].values.size() == n_values) {
    // A list for each axis, or for each coordinate of scattered points.
    pairs.shared_points.scattered = points.size() > 1 && points[0].values.size() == n_values;
    for (Array &list : points)
      pairs.shared_points.axes.push_back(
          {list.name.empty() ? std::format("x{}", pairs.shared_points.dimension() + 1) : list.name,
           std::move(list.values)});
  } else if (shape.size() == 2 && shape[0] == n_values)
    pairs.shared_points = scattered_points({points[0].values.data(), shape[0], shape[1], shape[1]});
  else if (shape.size() == 3 && shape[0] == pairs.size() && shape[1] == n_values)
    pairs.own_points = std::move(points[0]);
  else {
    UQDEEPONET_REQUIRE(shape[0] == pairs.size() && shape.size() <= 2 && n_values <= 16,
                       "{}. It needs one row for each of the {} values of an output, or, if each "
                       "row of the outputs is one point's, one for each of those {} rows.",
                       describe(points[0]), n_values, pairs.size());
    split_columns(pairs.outputs);
    group_by_input(pairs, std::move(points[0]), progress);
  }
}

} // namespace

PairedArrays read_pairs(const DataFiles &files, bool is_test, Progress &progress) {
  PairedArrays pairs;
  pairs.inputs = read_sources(is_test ? files.test_inputs : files.inputs,
                              is_test ? "Test inputs" : "Inputs", files);
  pairs.outputs = read_sources(is_test ? files.test_outputs : files.outputs,
                               is_test ? "Test outputs" : "Outputs", files);
  UQDEEPONET_REQUIRE(!pairs.inputs.empty() && !pairs.outputs.empty(),
                     "Subsection Data files needs both {}",
                     is_test ? "Test inputs and Test outputs, or neither." : "Inputs and Outputs.");
  std::vector<Array> points = read_sources(
      is_test && !files.test_points.empty() ? files.test_points : files.points, "Points", files);
  UQDEEPONET_REQUIRE(points.empty() || !points[0].axes.empty(), "Points is a single number.");

  std::vector<Array *> arrays;
  for (std::vector<Array> *side : {&pairs.inputs, &pairs.outputs})
    for (Array &array : *side)
      arrays.push_back(&array);
  const bool lists_rows =
      points.size() == 1 && points[0].axes.size() == 2 && points[0].axes[0].size > 1;
  find_sample_axes(arrays, files.sample_axis, lists_rows ? points[0].axes[0].size : 0);
  const auto has_time = [](const Array *array) { return array->axes[0].is_time(); };
  pairs.in_time = std::ranges::any_of(arrays, has_time);
  if (std::ranges::all_of(arrays, has_time))
    pair_by_time(arrays, progress);
  for (const Array *array : arrays)
    UQDEEPONET_REQUIRE(array->axes[0].size == pairs.size(), "{} has {} samples, and {} has {}.",
                       array->label, array->axes[0].size, arrays[0]->label, pairs.size());
  if (!points.empty())
    place_outputs(pairs, std::move(points), progress);
  return pairs;
}

} // namespace UQDeepONet
