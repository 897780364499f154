#include <uqdeeponet/plugin/drop_in/signature.h>
#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <format>

namespace UQDeepONet {
namespace {

constexpr std::array<const char *, 4> kind_names = {
    {"numbers", "function", "cell values", "finite element field"}};

Matrix<double> choose_points(const ArgumentSpec &spec, bool is_result) {
  const bool is_function = spec.space->kind() == Space::Kind::function;
  const Matrix<double> few = spec.space->candidate_points(1, is_result);
  if (!spec.points.empty()) {
    UQDEEPONET_REQUIRE(spec.points.n_columns() == few.n_columns(),
                       "The points of {} have {} coordinates, and its mesh {}.", spec.name,
                       spec.points.n_columns(), few.n_columns());
    return distinct_points(spec.points);
  }
  // A vector keeps all its values if it is the result or is short.
  constexpr std::size_t short_vector = 1024;
  const std::size_t n_sensors = std::size_t{64} << few.n_columns();
  const std::size_t count = spec.n_points > 0 ? spec.n_points
                            : is_function     ? (is_result ? 8 : 1) * n_sensors
                            : is_result || few.n_rows() <= short_vector ? few.n_rows()
                                                                        : n_sensors;
  return spread_points(is_function ? spec.space->candidate_points(count, is_result) : few, count);
}

MeshMark mark_of(const Bounds &bounds) {
  std::vector<double> signatures;
  std::uint64_t n_cells = 0;
  for (const std::shared_ptr<const Bound> &bound : bounds) {
    signatures.push_back(static_cast<double>(bound->mark.signature));
    n_cells += bound->mark.n_cells;
  }
  return {n_cells == 0 ? 0 : hash_of(signatures), n_cells};
}

} // namespace

Signature::Signature(std::vector<ArgumentSpec> arguments) : specs(std::move(arguments)) {
  points.components.clear();
  for (const ArgumentSpec &spec : specs) {
    const Space &space = *spec.space;
    const bool is_result = &spec == &specs.back();
    const bool is_numbers = space.kind() == Space::Kind::numbers;
    if (const Ranks own = space.ranks(); own.size() > 1)
      sharers = own;
    Matrix<double> rows = is_numbers ? Matrix<double>() : choose_points(spec, is_result);
    const bool is_list = is_numbers && spec.grid.dimension() == 0;
    Points where = spec.grid;
    if (is_list)
      where.axes = {
          {"index", scattered_points(space.candidate_points(0, is_result)).axes[0].coordinates}};
    else if (!is_numbers)
      where = scattered_points(rows);

    for (unsigned c = 0; c < space.n_components(); ++c) {
      const std::string name =
          space.n_components() == 1 ? spec.name : std::format("{}_{}", spec.name, c);
      if (is_result)
        points.components.push_back(name);
      else
        points.inputs.push_back({name, where, is_list});
    }
    // The mesh is a hidden input, but points that the user gives make a model outlive it.
    description.values["Solver/" + spec.name] = std::format(
        "{}, {} x {} values at points {}{}", kind_names[static_cast<std::size_t>(space.kind())],
        space.n_components(), where.size(), hash_of(where.coordinates()),
        spec.points.empty() && !is_numbers ? std::format(" of mesh {}", space.mark().signature)
                                           : "");
    points.output_points = std::move(where);
    bindings.emplace_back(spec.space, std::move(rows), is_result);
  }
  points.validate();
  const std::string trouble = misfit(bind());
  UQDEEPONET_REQUIRE(trouble.empty(), "{}", trouble);
}

Bounds Signature::bind() const {
  Bounds bounds;
  bounds.reserve(bindings.size());
  for (const Binding &binding : bindings)
    bounds.push_back(binding.now());
  return bounds;
}

std::string Signature::misfit(const Bounds &bounds) const {
  std::size_t n_inputs = 0;
  for (std::size_t a = 0; a < bounds.size(); ++a) {
    if (!bounds[a]->stray_point.empty())
      return std::format("The model's point {} for {} lies outside the mesh.",
                         bounds[a]->stray_point, specs[a].name);
    n_inputs += a + 1 < bounds.size() ? bounds[a]->to_points.n_rows() : 0;
  }
  return n_inputs == points.n_inputs() && bounds.back()->to_points.n_rows() == points.n_outputs()
             ? ""
             : "An element's number of components has changed.";
}

SolveNotes Signature::read_inputs(const Call &call, const Bounds &bounds,
                                  Span<double> input) const {
  thread_local std::vector<double> spare;
  // Taken for the time, because a user's Function may itself ask an operator.
  std::vector<double> entries = std::move(spare);
  SolveNotes notes;
  notes.mesh = mark_of(bounds);
  for (std::size_t a = 0, first = 0; a + 1 < bounds.size(); ++a) {
    const Bound &bound = *bounds[a];
    entries.resize(bound.n_places);
    UQDEEPONET_REQUIRE(!bound.ranks.any(!call.read(a, bound, entries)),
                       "The vector for {} must have {} values.", specs[a].name, bound.n_places);
    bound.gather(entries);
    const Span<double> values = input.subspan(first, bound.to_points.n_rows());
    bound.to_points.apply(entries, values);
    const double detail = bound.detail(entries, values);
    // What is not finite between the sensors makes the whole input so.
    values[0] = std::isfinite(detail) ? values[0] : detail;
    notes.detail = std::max(notes.detail, detail);
    first += values.size();
  }
  spare = std::move(entries);
  return notes;
}

Signature::Solution Signature::read_result(const Call &call, const Bounds &before,
                                           double error_floor, Span<double> output,
                                           SolveNotes &notes) const {
  const Bounds after = bind();
  const Bound &bound = *after.back();
  Solution solution{after.back(), std::vector<double>(bound.n_places), misfit(after)};
  solution.is_misdeclared = solution.fault.empty() &&
                            bound.ranks.any(!call.read(after.size() - 1, bound, solution.entries));
  if (solution.is_misdeclared)
    solution.fault =
        std::format("The solver's result does not have the {} values that were declared for {}.",
                    bound.n_places, specs.back().name);
  if (solution.fault.empty())
    bound.gather(solution.entries);
  if (solution.fault.empty() && sharers.any(!all_finite(solution.entries)))
    solution.fault = "The solver's answer is not finite.";
  notes.failed = !solution.fault.empty();
  if (notes.failed)
    return solution;

  bound.to_points.apply(solution.entries, output);
  notes.mesh = mark_of(after);
  notes.transfer_error = bound.received_error(output, solution.entries, error_floor);
  // The surrogate's answer would have gone onto the mesh from before the solve.
  if (const Bound &earlier = *before.back(); earlier.mark.signature != bound.mark.signature) {
    std::vector<double> entries(earlier.n_entries);
    std::vector<double> again(output.size());
    earlier.from_points.apply(output, entries);
    earlier.to_points.apply(entries, again);
    const std::size_t n = points.output_points.size();
    for (std::size_t first = 0; first < output.size(); first += n)
      if (const double size = norm(output.subspan(first, n)); size > 0)
        notes.transfer_error = std::max(
            notes.transfer_error, distance({&again[first], n}, output.subspan(first, n)) / size);
  }
  return solution;
}

void Signature::write(Call &call, Call::Part part, const Bound &result, Span<const double> values) {
  thread_local std::vector<double> entries;
  entries.resize(result.n_entries);
  result.from_points.apply(values, entries);
  const bool is_spread = part != Call::Part::result;
  result.scatter(entries, is_spread ? Constraining::homogeneously : Constraining::fully);
  for (std::size_t i = 0; is_spread && i < entries.size(); ++i)
    entries[i] = std::abs(entries[i]);
  call.write(part, result, entries);
}

DrawnField interpolant(const Bound &bound, Span<const double> places) {
  std::vector<double> values(bound.to_points.n_rows());
  bound.to_points.apply(places, values);
  return {[points = bound.points, values = std::move(values)](const double *at,
                                                              unsigned component) {
    const Span<const double> x(at, points->coordinates().n_columns());
    std::vector<SparseMap::Term> terms;
    points->add_weights(x, 0, terms);
    double sum = 0;
    double gain = 0;
    for (const SparseMap::Term &term : terms) {
      sum += term.weight * values[component * points->size() + term.column];
      gain += std::abs(term.weight);
    }
    // Weights grow quickly with the distance from the points.
    UQDEEPONET_REQUIRE(gain < 100, "The surrogate's answer was asked for outside of its domain.");
    return sum;
  }};
}

} // namespace UQDeepONet
