#include <uqdeeponet/plugin/drop_in/rehearsal.h>
#include <uqdeeponet/plugin/parameters/parameter_table.h>
#include <uqdeeponet/plugin/samples/sampling.h>
#include <uqdeeponet/surrogate/base/capture_error.h>
#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <format>
#include <utility>

namespace UQDeepONet {
namespace {

std::string describe(const ArgumentSpec &spec) {
  if (const auto *field = std::get_if<GaussianField>(&spec.draws))
    return std::format("{} field of length {}, deviation {}, mean {}, smoothness {}, stretch {}",
                       field->log_normal ? "log-normal" : "Gaussian", exact_text(field->length),
                       exact_text(field->deviation), exact_text(field->mean),
                       field->smoothness ? exact_text(*field->smoothness) : "infinite",
                       exact_text(field->training_stretch));
  if (const auto *box = std::get_if<Box>(&spec.draws))
    return std::format("box {} to {}", hash_of(box->low), hash_of(box->high));
  return "a lambda";
}

bool agree(Span<const double> a, Span<const double> b, std::size_t part_size, double tolerance) {
  for (std::size_t first = 0; first < a.size(); first += part_size)
    if (!(distance(a.subspan(first, part_size), b.subspan(first, part_size)) <=
          tolerance * norm(a.subspan(first, part_size))))
      return false;
  return true;
}

} // namespace

Rehearsal::Rehearsal(const Signature &signature, const Call &first, const SolverRunner &runner,
                     double error_floor)
    : signature(signature), first(first), solves(runner), error_floor(error_floor) {
  const Bounds bounds = signature.bind();
  for (std::size_t a = 0; a + 1 < bounds.size(); ++a) {
    const ArgumentSpec &spec = signature.arguments()[a];
    const Space::Kind kind = spec.space->kind();
    UQDEEPONET_REQUIRE(spec.is_drawn(), "Give every input a distribution, or none: {} has none.",
                       spec.name);
    if (const auto *box = std::get_if<Box>(&spec.draws)) {
      UQDEEPONET_REQUIRE(kind == Space::Kind::numbers || kind == Space::Kind::cell_values,
                         "{} cannot be drawn from a box, which is for numbers and cell values.",
                         spec.name);
      box->validate(bounds[a]->n_entries);
    } else
      UQDEEPONET_REQUIRE(
          spec.draws.index() == 0 || kind != Space::Kind::numbers || spec.grid.dimension() > 0,
          "{} cannot be drawn from a field unless its numbers are given points.", spec.name);
    std::optional<FieldSampler> &sampler = samplers.emplace_back();
    if (const auto *field = std::get_if<GaussianField>(&spec.draws))
      sampler.emplace(*field, kind == Space::Kind::numbers ? spec.grid.coordinates()
                                                           : spec.space->candidate_points(1, true));
  }
}

Fingerprint Rehearsal::fingerprint() const {
  Fingerprint result;
  for (std::size_t a = 0; a < samplers.size(); ++a)
    result.values["Inputs/" + signature.arguments()[a].name] = describe(signature.arguments()[a]);
  return result;
}

Draw Rehearsal::draw_argument(std::size_t argument, const Ticket &ticket, const Bound &bound,
                              std::size_t &n_box_values) const {
  const ArgumentSpec &spec = signature.arguments()[argument];
  Draw draw;
  draw.key = ticket.set_key()[ticket.index][argument];
  draw.places.resize(bound.n_entries);
  if (spec.draws_values.has_value()) {
    draw.lambda = &spec.draws_values;
    return draw;
  }
  if (const auto *box = std::get_if<Box>(&spec.draws)) {
    // All boxes share one Sobol sequence, with a key that no index has.
    if (ticket.may_spread())
      box->spread(ticket.set_key()[-1], ticket.index, n_box_values, draw.places);
    else
      box->draw(draw.key, draw.places);
    n_box_values += bound.n_entries;
    bound.scatter(draw.places, Constraining::fully);
    return draw;
  }

  if (samplers[argument]) {
    std::vector<FieldSampler::Field> components;
    components.reserve(bound.n_components);
    for (unsigned c = 0; c < bound.n_components; ++c)
      components.push_back(samplers[argument]->draw(draw.key[c], ticket.may_spread()));
    draw.field.value = [components = std::move(components)](const double *x, unsigned c) {
      return components[c](x);
    };
  } else
    draw.field = std::get<ArgumentSpec::FieldLambda>(spec.draws)(draw.key);
  if (spec.space->kind() == Space::Kind::function)
    return draw;
  const Matrix<double> sites = bound.points ? bound.sites : spec.grid.coordinates();
  std::vector<double> values;
  for (unsigned c = 0; c < bound.n_components; ++c)
    for (std::size_t i = 0; i < sites.n_rows(); ++i)
      values.push_back(draw.field.value(sites.row(i).data(), c));
  bound.from_sites.apply(values, draw.places);
  bound.scatter(draw.places, Constraining::fully);
  return draw;
}

std::string Rehearsal::carry_out(Order order, Ticket ticket, Span<double> input,
                                 Span<double> output, SolveNotes &notes) const {
  const Ranks &ranks = signature.ranks();
  ticket = ranks.from_root(ticket);
  const Bounds bounds = signature.bind();
  const std::string misfit = signature.misfit(bounds);
  UQDEEPONET_REQUIRE(misfit.empty(), "{}", misfit);
  std::unique_lock lock(drawing);
  std::vector<Draw> draws;
  for (std::size_t a = 0, n_box_values = 0; a < samplers.size(); ++a)
    draws.push_back(draw_argument(a, ticket, *bounds[a], n_box_values));
  const std::unique_ptr<Call> call = first.with(draws, bounds);
  lock.unlock();
  notes = signature.read_inputs(*call, bounds, input);
  UQDEEPONET_REQUIRE(all_finite(input), "An input distribution drew a value that is not finite.");
  if (order == Order::draw)
    return {};

  const std::string failure = ranks.first_message(
      capture_error([&] { notes.seconds = solves.run([&] { call->solve(); }); }).error_or(""));
  return failure.empty() ? signature.read_result(*call, bounds, error_floor, output, notes).fault
                         : failure;
}

void Rehearsal::draw(const Ticket &ticket, Span<double> input) const {
  SolveNotes notes;
  carry_out(signature.ranks().from_root(Order::draw), ticket, input, {}, notes);
}

std::string Rehearsal::solve(const Ticket &ticket, Span<double> input, Span<double> output,
                             SolveNotes &notes) const {
  return carry_out(signature.ranks().from_root(Order::solve), ticket, input, output, notes);
}

void Rehearsal::led_by_root(const std::function<void()> &work) const {
  const Ranks &ranks = signature.ranks();
  std::vector<double> input(signature.layout().n_inputs());
  std::vector<double> output(signature.layout().n_outputs());
  SolveNotes notes;
  // What throws here throws on the root too, which then gives the order to stop.
  for (Order order = Order::draw;
       !ranks.is_root() && (order = ranks.from_root(order)) != Order::stop;)
    std::ignore = capture_error([&] { carry_out(order, {}, input, output, notes); });
  ranks.on_root([&] {
    try {
      work();
    } catch (...) {
      ranks.from_root(Order::stop);
      throw;
    }
    ranks.from_root(Order::stop);
  });
}

void find_revision(Problem &problem, Progress &progress) {
  std::string &revision = problem.parameters.values["Solver/Revision"];
  const Layout &layout = problem.layout;
  const bool checks = problem.settings.gate.audit_rate > 0;
  std::optional<std::size_t> solved_index;
  SolvedSet now(layout, 1);
  for (std::size_t number = 0;; ++number) {
    revision = std::to_string(number);
    SolvedSet witness(layout, 0);
    std::size_t index = 0;
    store_of(problem, SampleSet::training)
        .read(
            [&](const SampleStore::Sample &sample) {
              if (witness.size() == 0) {
                witness.append(sample.input, sample.output, sample.notes);
                index = sample.index;
              }
            },
            SampleStore::Extent::first_chunk);
    if (witness.size() == 0) {
      if (!checks && number > 0)
        revision = std::to_string(number - 1);
      else if (number > 0)
        progress.begin("The solver or the inputs have changed since the stored samples were made",
                       0);
      return;
    }
    if (!checks)
      continue;
    if (std::exchange(solved_index, index) != index)
      now.notes[0].failed = !problem.source
                                 ->solve({problem.settings.seed, SampleSet::training, index},
                                         now.samples.inputs, now.samples.outputs, now.notes[0])
                                 .empty();
    if (!now.notes[0].failed &&
        agree(witness.samples.inputs, now.samples.inputs, layout.n_inputs(), 1e-6) &&
        agree(witness.samples.outputs, now.samples.outputs, layout.output_points.size(),
              problem.settings.gate.promise.tolerance / 10))
      return;
  }
}

} // namespace UQDeepONet
