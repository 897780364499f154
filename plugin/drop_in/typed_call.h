#pragma once

#include <uqdeeponet/plugin/drop_in/value_adapter.h>

namespace UQDeepONet::internal {

/// A Call that refers to values of the solver's own types.
template <class Result, class... Inputs>
class TypedCall : public Call {
public:
  using Solve = std::function<void(const Inputs &..., Result &)>;

  TypedCall(const Solve &solver, const Inputs &...arguments, Result &result,
            Result *deviation = nullptr, Result *band = nullptr)
      : solver(solver), inputs(arguments...), outputs{{&result, deviation, band}} {}

  bool read(std::size_t argument, const Bound &bound, Span<double> places) const override {
    bool fits = true;
    std::size_t index = 0;
    std::apply(
        [&](const auto &...value) {
          ((fits = index++ == argument ? read_value(value, bound, places) : fits), ...);
        },
        std::tuple_cat(inputs, std::tie(*outputs[0])));
    return fits;
  }

  bool wants(Part part) const override { return output(part) != nullptr; }

  void write(Part part, const Bound &bound, Span<const double> places) override {
    shape_like_result(*output(part));
    write_value(*output(part), bound, places);
  }

  void write_zeros(Part part) override { make_zero(*output(part), *outputs[0]); }

  void solve() override {
    std::apply([&](const Inputs &...value) { solver(value..., *outputs[0]); }, inputs);
  }

  std::unique_ptr<Call> with(const std::vector<Draw> &draws, const Bounds &bounds) const override {
    return with(draws, bounds, std::index_sequence_for<Inputs...>());
  }

private:
  Result *output(Part part) const { return outputs[static_cast<std::size_t>(part)]; }

  void shape_like_result(Result &value) const {
    if constexpr (has_blocks<Result>)
      if (value.size() != outputs[0]->size())
        make_zero(value, *outputs[0]);
  }

  template <std::size_t... index>
  std::unique_ptr<Call> with(const std::vector<Draw> &draws, const Bounds &bounds,
                             std::index_sequence<index...> /*indices*/) const {
    // Braces fix the order, which matters where drawing is collective.
    const std::tuple<Owned<Inputs>...> drawn{
        drawn_value(std::get<index>(inputs), *bounds[index], draws[index])...};
    // A solver may take its first guess from the result, which must not be a left-over.
    const auto result = std::make_shared<Result>();
    if constexpr (!is_function<Result>)
      make_zero(*result, *outputs[0]);
    auto call = std::make_unique<TypedCall>(solver, *std::get<index>(drawn)..., *result);
    call->kept = {std::get<index>(drawn)..., result};
    return call;
  }

  const Solve &solver;
  std::tuple<const Inputs &...> inputs;
  std::array<Result *, 3> outputs;
  std::vector<std::shared_ptr<const void>> kept;
};

} // namespace UQDeepONet::internal
