#include <uqdeeponet/plugin/data/dataset.h>
#include <uqdeeponet/plugin/data/grids.h>
#include <uqdeeponet/plugin/data/pairs.h>
#include <uqdeeponet/plugin/data/split.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <algorithm>
#include <format>
#include <set>

namespace UQDeepONet {
namespace {

/// Only the points that hold a value in some sample.
Points points_with_values(const std::vector<const Array *> &arrays, const Points &grid,
                          Progress &progress) {
  std::vector<bool> present(grid.size(), true);
  for (const Array *array : arrays) {
    const Array on_grid = conformed(*array, grid, "the first variable's");
    std::vector<bool> seen(grid.size());
    for (std::size_t i = 0; i < on_grid.values.size(); ++i)
      if (std::isfinite(on_grid.values[i]))
        seen[i % seen.size()] = true;
    std::ranges::transform(seen, present, present.begin(), std::logical_and());
  }
  const auto n_masked = static_cast<std::size_t>(std::ranges::count(present, false));
  UQDEEPONET_REQUIRE(n_masked < grid.size(), "{} holds only missing values.", arrays[0]->label);
  if (n_masked > 0)
    progress.begin(std::format("Leaving out {} of the {} points of {}, which are always missing",
                               n_masked, grid.size(), arrays[0]->label),
                   0);
  return model_points(grid, present);
}

/// For samples with their own points: the grid that those lie on, or an even one around them.
Points grid_around(const Array &own_points) {
  const std::size_t dimension = own_points.axes[2].size;
  std::vector<std::set<double>> distinct(dimension);
  for (std::size_t i = 0; i < own_points.values.size(); ++i)
    distinct[i % dimension].insert(own_points.values[i]);
  Points grid = scattered_points({nullptr, 0, dimension, dimension});
  grid.scattered = false;
  const auto most = static_cast<std::size_t>(
      std::min(std::pow(16384.5, 1. / static_cast<double>(dimension)), 1024.));
  for (std::size_t d = 0; d < dimension; ++d) {
    const std::set<double> &x = distinct[d];
    grid.axes[d].coordinates =
        x.size() <= most
            ? std::vector(x.begin(), x.end())
            : uniform_axis("", std::max<std::size_t>(most, 2), *x.begin(), *x.rbegin()).coordinates;
  }
  return grid;
}

Layout layout_of(const PairedArrays &pairs, const DataFiles &files, Progress &progress) {
  Layout layout;
  for (const Array &input : pairs.inputs)
    layout.inputs.push_back(
        {input.name.empty() ? "u" : input.name,
         points_with_values({&input}, thinned(grid_of(input), files.largest_axis), progress)});
  std::vector<const Array *> outputs;
  layout.components.clear();
  for (const Array &output : pairs.outputs) {
    outputs.push_back(&output);
    layout.components.push_back(output.name.empty() ? "s" : output.name);
  }
  Points grid = pairs.shared_points.dimension() > 0
                    ? pairs.shared_points
                    : thinned(grid_of(*outputs[0]), files.largest_axis);
  if (grid.axes.empty())
    grid.axes = {uniform_axis("index", 1)};
  layout.output_points = pairs.own_points.axes.empty() ? points_with_values(outputs, grid, progress)
                                                       : grid_around(pairs.own_points);
  layout.validate();
  return layout;
}

/// One array for each part, or one that holds all parts in turn.
Matrix<double> joined_rows(std::vector<Array> arrays, const std::vector<Points> &parts,
                           const std::string &owner) {
  std::size_t width = 0;
  for (const Points &points : parts)
    width += points.size();
  Matrix<double> rows(arrays[0].axes[0].size, width);
  if (arrays.size() == 1 && parts.size() > 1 && arrays[0].values.size() == rows.size()) {
    std::copy(arrays[0].values.begin(), arrays[0].values.end(), rows.data());
    return rows;
  }
  UQDEEPONET_REQUIRE(
      arrays.size() == parts.size(),
      "Expected {} arrays, separated by commas, or one with {} values in each sample, but {}.",
      parts.size(), width, describe(arrays[0]));
  for (std::size_t a = 0, first = 0; a < arrays.size(); first += parts[a++].size()) {
    const Points &points = parts[a];
    const Points grid = points.file_grid();
    const Array array = conformed(std::move(arrays[a]), grid, owner);
    UQDEEPONET_REQUIRE(array.axes[0].size == rows.n_rows(), "{} has {} samples, not {}.",
                       array.label, array.axes[0].size, rows.n_rows());
    const std::size_t n = points.size();
    const std::size_t n_in_file = grid.size();
    parallel_for_blocks("join rows", rows.n_rows(), 64, [&](std::size_t start, std::size_t count) {
      for (std::size_t i = start; i < start + count; ++i)
        for (std::size_t k = 0; k < n; ++k)
          rows(i, first + k) = array.values[i * n_in_file + points.place(k)];
    });
  }
  return rows;
}

std::vector<Points> sensors_of(const Layout &layout) {
  std::vector<Points> all;
  all.reserve(layout.inputs.size());
  for (const InputFunction &function : layout.inputs)
    all.push_back(function.sensors);
  return all;
}

SolvedSet complete_samples(PairedArrays pairs, const Layout &layout, Progress &progress) {
  SolvedSet set;
  Samples &samples = set.samples;
  const std::string label = pairs.outputs[0].label;
  set.notes.resize(pairs.size());
  Points output_points = layout.output_points;
  if (const Array &own = pairs.own_points; !own.axes.empty()) {
    UQDEEPONET_REQUIRE(own.axes[2].size == output_points.dimension(),
                       "{}, but the model's points have {} coordinates.", describe(own),
                       output_points.dimension());
    const std::size_t width = own.values.size() / set.size();
    samples.points =
        Matrix<double>(MatrixView<const double>{own.values.data(), set.size(), width, width});
    output_points = {{uniform_axis("", own.axes[1].size)}, true};
  }
  samples.inputs = joined_rows(std::move(pairs.inputs), sensors_of(layout), "the training inputs'");
  samples.outputs =
      joined_rows(std::move(pairs.outputs), std::vector(layout.components.size(), output_points),
                  "the training outputs'");
  for (std::size_t i = 0; i < set.size(); ++i) {
    set.notes[i].input_hash = hash_of(samples.inputs.row(i));
    set.notes[i].failed = !all_finite(samples.inputs.row(i)) ||
                          !all_finite(samples.outputs.row(i)) ||
                          (!samples.aligned() && !all_finite(samples.points.row(i)));
  }
  if (set.n_failed() > 0)
    progress.begin(std::format("Leaving out {} of the {} samples of {}, which have missing values",
                               set.n_failed(), set.size(), label),
                   0);
  set.drop_failures();
  UQDEEPONET_REQUIRE(set.size() > 0, "Every sample of {} or of its inputs has a missing value.",
                     label);
  return set;
}

} // namespace

Problem with_data(Problem problem, Progress &progress) {
  const DataFiles &files = problem.data_files;
  if (!files.given() || problem.data)
    return problem;
  Settings &settings = problem.settings;
  UQDEEPONET_REQUIRE(settings.learning.solve_budget == 0,
                     "A Solve budget is for drawn inputs, not for data files.");
  progress.begin("Reading the data files", 0);
  PairedArrays pairs = read_pairs(files, false, progress);
  if (!problem.solver)
    problem.layout = layout_of(pairs, files, progress);
  const bool shuffles =
      files.order == SampleOrder::automatic ? !pairs.in_time : files.order == SampleOrder::shuffled;
  const bool has_test_files = !files.test_inputs.empty() || !files.test_outputs.empty();
  const auto sets = std::make_shared<std::array<SolvedSet, 3>>(
      split_samples(complete_samples(std::move(pairs), problem.layout, progress), settings,
                    shuffles, has_test_files));
  if (has_test_files)
    (*sets)[2] = complete_samples(read_pairs(files, true, progress), problem.layout, progress);
  settings.n_training = (*sets)[0].size();
  settings.n_calibration = (*sets)[1].size();
  settings.n_test = (*sets)[2].size();
  progress.begin(std::format("{} samples train, {} calibrate and {} test{}", settings.n_training,
                             settings.n_calibration, settings.n_test,
                             shuffles ? "" : ", in their order"),
                 0);

  // The model depends on the numbers, and not on the files that held them.
  const Samples &training = (*sets)[0].samples;
  problem.parameters.values["Samples/Training"] = std::to_string(settings.n_training);
  problem.parameters.values["Samples/Calibration"] = std::to_string(settings.n_calibration);
  problem.parameters.values["Inputs/Data"] = std::format(
      "{} {} {} {} {} {}", hash_of(training.inputs), hash_of(training.outputs),
      hash_of(training.points), hash_of(problem.layout.output_points.file_grid().coordinates()),
      hash_of(problem.layout.inputs[0].sensors.file_grid().coordinates()),
      hash_of((*sets)[1].samples.inputs));
  problem.data = sets;
  return problem;
}

Matrix<double> read_query_inputs(const std::string &sources, const Problem &problem) {
  std::vector<Array> arrays = read_sources(sources, "--input", problem.data_files);
  const std::vector<Points> parts = sensors_of(problem.layout);
  for (std::size_t a = 0; a < arrays.size(); ++a) {
    Array &array = arrays[a];
    const std::size_t n =
        arrays.size() == parts.size() ? parts[a].file_grid().size() : problem.layout.n_inputs();
    std::optional<std::size_t> axis = declared_sample_axis(array, problem.data_files.sample_axis);
    if (array.values.size() == n && !(axis && array.axes[*axis].size == 1)) {
      array.axes.insert(array.axes.begin(), {1});
      axis = 0;
    }
    // The first axis that leaves the right number of values.
    for (std::size_t d = 0; d < array.axes.size() && !axis; ++d)
      if (array.axes[d].size * n == array.values.size())
        axis = d;
    UQDEEPONET_REQUIRE(axis || !array.axes.front().name.empty(),
                       "{}, but an input has {} values: expected shape (queries, {}).",
                       describe(array), n, n);
    UQDEEPONET_REQUIRE((!array.from_matlab || problem.data_files.sample_axis != "auto" ||
                        array.shape() != std::vector{n, n} || n == 1),
                       "{}. Set 'Data files/Sample axis' to first or last.", describe(array));
    array = samples_first(std::move(array), axis.value_or(0));
  }
  Matrix<double> inputs = joined_rows(std::move(arrays), parts, "the model's");
  const Span<const double> values = inputs;
  const std::size_t n_finite =
      std::ranges::find_if(values, [](double x) { return !std::isfinite(x); }) - values.begin();
  UQDEEPONET_REQUIRE(n_finite == values.size(),
                     "{}: value {} of input {} (counting from 0) is missing or not finite.",
                     sources, n_finite % inputs.n_columns(), n_finite / inputs.n_columns());
  return inputs;
}

} // namespace UQDeepONet
