#include <uqdeeponet/plugin/drop_in/rehearsal.h>
#include <uqdeeponet/plugin/drop_in/stand_in.h>
#include <uqdeeponet/plugin/pipeline/open_operator.h>
#include <uqdeeponet/surrogate/base/quiet_floats.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <algorithm>
#include <format>
#include <set>

namespace UQDeepONet {

StandIn::StandIn(OperatorSettings given, std::vector<ArgumentSpec> arguments)
    : settings(std::move(given)), specs(std::move(arguments)),
      runner(settings.thread_safe ? Concurrency::thread_safe : Concurrency::none) {
  settings.problem();
  std::set<std::string> names;
  for (std::size_t a = 0; a < specs.size(); ++a) {
    std::string &name = specs[a].name;
    if (name.empty())
      name = a + 1 < specs.size() ? std::format("input {}", a + 1) : "result";
    UQDEEPONET_REQUIRE(names.insert(name).second && name.find_first_of("=\n") == std::string::npos,
                       "The name '{}' is used twice, or holds a '=' or a line break.", name);
  }
}

void StandIn::start(const Call &first) {
  const QuietFloats quiet;
  signature.emplace(specs);
  const Ranks &ranks = signature->ranks();
  UQDEEPONET_REQUIRE(ranks.size() == 1 || !settings.thread_safe,
                     "A solve that ranks share cannot run on several threads at once.");
  Problem problem = settings.problem();
  problem.layout = signature->layout();
  problem.parameters.values.insert(signature->fingerprint().values.begin(),
                                   signature->fingerprint().values.end());
  problem.parameters.values["Solver/Revision"] = "0";
  for (const auto &[name, value] : settings.watched)
    watched_values[name] = *value;

  const auto open = [&] {
    const std::shared_ptr<Progress> progress = progress_to(settings.log);
    if (problem.source)
      find_revision(problem, *progress);
    auto [stored, how] = obtain_model(problem, *progress);
    // The source borrows the first call.
    problem.source = nullptr;
    keeper.emplace(std::move(problem), std::move(stored), how, progress);
  };
  if (std::none_of(specs.begin(), specs.end() - 1, std::mem_fn(&ArgumentSpec::is_drawn)))
    return ranks.on_root(open);
  const auto rehearsal = std::make_shared<const Rehearsal>(
      *signature, first, runner, settings.surrogate.error_floor.value_or(0));
  problem.parameters.values.merge(rehearsal->fingerprint().values);
  problem.source = rehearsal;
  rehearsal->led_by_root(open);
}

/// Why the call cannot be put to the model, or `accepted`.
Reason StandIn::obstacle(const Call &call, Bounds &bounds) {
  // Many solvers make their mesh in their first call.
  if (!std::ranges::all_of(specs, [](const auto &spec) { return spec.space->ready(); }))
    return Reason::no_model;
  if (!started) {
    SolverRunner::isolated([&] {
      if (const std::lock_guard lock(starting); !started) {
        start(call);
        started = true;
      }
    });
  }

  bounds = signature->bind();
  std::string trouble = signature->misfit(bounds);
  for (const auto &[name, value] : settings.watched)
    if (*value != watched_values.at(name))
      trouble = std::format("{} is no longer {:g}.", name, watched_values.at(name));
  if (!signature->ranks().any(!trouble.empty()))
    return Reason::accepted;
  if (keeper)
    keeper->count_bypass(Reason::other_problem, trouble + " The solver answers.");
  return Reason::other_problem;
}

StandIn::Query StandIn::read(const Call &call, Bounds bounds) const {
  Query query{std::move(bounds), std::vector<double>(signature->layout().n_inputs()), {}};
  query.notes = signature->read_inputs(call, query.bounds, query.input);
  return query;
}

std::optional<Gatekeeper::Pin> StandIn::hold(Pin *pin) const {
  if (pin == nullptr || !keeper)
    return std::nullopt;
  const std::lock_guard lock(pin->mutex);
  if (!pin->held.served)
    pin->held.served = keeper->served();
  return pin->held;
}

void StandIn::retrain() {
  UQDEEPONET_REQUIRE(started, "An operator has nothing to retrain on before its first call.");
  signature->ranks().on_root([&] { keeper->retrain(); });
}

GateCounters StandIn::counters() const {
  return started && keeper ? keeper->counters() : GateCounters();
}

} // namespace UQDeepONet
