// What a StandIn shows of its model beside the gate: the members, and the Jacobian.

#include <uqdeeponet/plugin/drop_in/stand_in.h>
#include <uqdeeponet/surrogate/base/quiet_floats.h>
#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/evaluation/jacobian.h>

namespace UQDeepONet {
namespace {

/// Calls `visit(map, its entries, its values)` for each input.
template <class Entries, class Values, class Visit>
void for_each_input(const Bounds &bounds, Span<Entries> entries, Span<Values> values,
                    const Visit &visit) {
  for (std::size_t a = 0, entry = 0, value = 0; a + 1 < bounds.size(); ++a) {
    const SparseMap &map = bounds[a]->to_points;
    visit(map, entries.subspan(entry, map.n_columns()), values.subspan(value, map.n_rows()));
    entry += map.n_columns();
    value += map.n_rows();
  }
}

} // namespace

StandIn::Query StandIn::read_for_model(const Call &call, Pin *pin,
                                       std::shared_ptr<const CompiledModel> &model) {
  Bounds bounds;
  UQDEEPONET_REQUIRE(
      obstacle(call, bounds) == Reason::accepted,
      "The model cannot be asked: its meshes are not set up, or the problem has changed.");
  signature->ranks().on_root([&] {
    const std::shared_ptr<const ServedModel> served =
        pin != nullptr ? hold(pin)->served : keeper->served();
    UQDEEPONET_REQUIRE(served != nullptr, "There is no model yet.");
    model = served->compiled;
  });
  return read(call, std::move(bounds));
}

void StandIn::members(Call &call, Pin *pin, const std::function<void()> &take) {
  const QuietFloats quiet;
  std::shared_ptr<const CompiledModel> model;
  const Query query = read_for_model(call, pin, model);
  const Ranks &ranks = signature->ranks();
  Matrix<double> answers(0, signature->layout().n_outputs());
  ranks.on_root([&] { answers = model->predict_members(query.input); });
  answers.resize_rows(ranks.from_root(answers.n_rows()));
  for (std::size_t m = 0; m < answers.n_rows(); ++m) {
    deliver(call, *query.bounds.back(), {answers.view().rows(m, 1)});
    take();
  }
}

StandIn::Derivative StandIn::jacobian(const Call &call, Pin *pin) {
  const QuietFloats quiet;
  std::shared_ptr<const CompiledModel> model;
  const Query query = read_for_model(call, pin, model);
  const Ranks ranks = signature->ranks();
  std::shared_ptr<const Jacobian> core;
  ranks.on_root([&] { core = std::make_shared<const Jacobian>(model->model(), query.input); });

  const Bounds &bounds = query.bounds;
  const std::size_t n_inputs = query.input.size();
  const std::size_t n_outputs = signature->layout().n_outputs();
  Derivative result{bounds.back()->n_entries, 0, {}, {}};
  for (std::size_t a = 0; a + 1 < bounds.size(); ++a)
    result.n_columns += bounds[a]->n_entries;
  result.apply = [=](Span<const double> from, Span<double> to) {
    std::vector<double> input(n_inputs);
    std::vector<double> output(n_outputs);
    for_each_input(
        bounds, from, Span<double>(input),
        [](const SparseMap &map, auto entries, auto values) { map.apply(entries, values); });
    ranks.on_root([&] { core->apply(input, output); });
    ranks.broadcast(Span<double>(output));
    bounds.back()->from_points.apply(output, to);
    bounds.back()->constrain(to, Constraining::homogeneously);
  };
  result.apply_transposed = [=](Span<const double> from, Span<double> to) {
    std::vector<double> weights(from.begin(), from.end());
    std::vector<double> input(n_inputs);
    std::vector<double> output(n_outputs);
    bounds.back()->constrain(weights, Constraining::transposed);
    bounds.back()->from_points.apply_transposed(weights, output);
    ranks.on_root([&] { core->apply_transposed(output, input); });
    ranks.broadcast(Span<double>(input));
    for_each_input(bounds, to, Span<const double>(input),
                   [](const SparseMap &map, auto entries, auto values) {
                     map.apply_transposed(values, entries);
                   });
  };
  return result;
}

} // namespace UQDeepONet
