#pragma once

#include <uqdeeponet/plugin/drop_in/stand_in.h>
#include <uqdeeponet/plugin/drop_in/typed_call.h>

#include <deal.II/lac/linear_operator.h>

namespace UQDeepONet {

namespace internal {

/// Each flavour of the library defines one of these, so a program that links the wrong one fails to
/// link, rather than crash with both of deal.II's libraries loaded.
#ifdef DEBUG
void needs_the_debug_library_of_uqdeeponet();
#define UQDEEPONET_NEEDS_FLAVOUR needs_the_debug_library_of_uqdeeponet
#else
void needs_the_release_library_of_uqdeeponet();
#define UQDEEPONET_NEEDS_FLAVOUR needs_the_release_library_of_uqdeeponet
#endif

dealii::LinearOperator<dealii::Vector<double>> as_linear_operator(const StandIn::Derivative &map);

} // namespace internal

/// What an Operator offers besides its solver's own signature. Copies share one model and one gate.
/// Any number of threads may call it, while none changes a mesh. Where ranks share each solve, all
/// but counters() is collective.
template <class Result, class... Inputs>
class OperatorOf {
public:
  /// Like a call, but says who answered. For the solver's answers the spreads are zero.
  Answer ask(const Inputs &...inputs, Result &result) const { return ask_for(inputs..., result); }

  /// With the ensemble's pointwise standard deviation.
  Answer ask(const Inputs &...inputs, Result &result, Result &deviation) const {
    return ask_for(inputs..., result, &deviation);
  }

  /// With half the width of the conformal band, too.
  Answer ask(const Inputs &...inputs, Result &result, Result &deviation, Result &band) const {
    return ask_for(inputs..., result, &deviation, &band);
  }

  /// A batch, in parallel. A solve that throws leaves its message in its Answer. Functions are
  /// given as pointers.
  template <class... Elements>
  std::vector<Answer> ask_all(std::vector<Result> &results,
                              const std::vector<Elements> &...inputs) const {
    const std::size_t n = std::max({inputs.size()...});
    require(((inputs.size() == n) && ...), "The inputs of a batch must be equally many.");
    results.resize(n);
    std::deque<TypedCall> calls;
    std::vector<Call *> pointers;
    pointers.reserve(n);
    for (std::size_t i = 0; i < n; ++i)
      pointers.push_back(&calls.emplace_back(*solver, as<Inputs>(inputs[i])..., results[i]));
    return core->answer(pointers, pin.get());
  }

  /// Each member's answer, whatever the gate would say, in vectors that are laid out `like` this.
  std::vector<Result> members(const Inputs &...inputs, const Result &like = {}) const {
    std::vector<Result> all;
    Result next = fresh(like);
    TypedCall call(*solver, inputs..., next);
    core->members(call, pin.get(), [&] {
      all.push_back(std::move(next));
      next = fresh(like);
    });
    return all;
  }

  /// The derivative of the surrogate's answer, from all inputs' entries in turn to the result's,
  /// as whole vectors on every rank. It is valid within the input basis, and is not certified.
  dealii::LinearOperator<dealii::Vector<double>> jacobian(const Inputs &...inputs,
                                                          const Result &like = {}) const {
    Result unused = fresh(like);
    return internal::as_linear_operator(
        core->jacobian(TypedCall(*solver, inputs..., unused), pin.get()));
  }

  /// Learns from the solves gathered so far. Other threads may go on asking.
  void retrain() const { core->retrain(); }

  GateCounters counters() const { return core->counters(); }

protected:
  using TypedCall = internal::TypedCall<Result, Inputs...>;

  OperatorOf(typename TypedCall::Solve solve, const OperatorSettings &settings,
             const std::vector<Argument> &arguments)
      : solver(std::make_shared<const typename TypedCall::Solve>(std::move(solve))) {
    internal::UQDEEPONET_NEEDS_FLAVOUR();
    std::vector<ArgumentSpec> specs;
    (specs.push_back(internal::checked<Inputs>(arguments[specs.size()], specs.size())), ...);
    specs.push_back(internal::checked<Result>(arguments.back(), specs.size()));
    core = std::make_shared<StandIn>(settings, std::move(specs));
  }

  std::shared_ptr<StandIn::Pin> pin;

private:
  Answer ask_for(const Inputs &...inputs, Result &result, Result *deviation = nullptr,
                 Result *band = nullptr) const {
    TypedCall call(*solver, inputs..., result, deviation, band);
    return core->answer(call, pin.get());
  }

  template <class Input, class Element>
  static const Input &as(const Element &element) {
    if constexpr (internal::is_function<Input> && !std::is_base_of_v<Input, Element>)
      return *element;
    else
      // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): an element of the caller's batch.
      return element;
  }

  static Result fresh(const Result &like) {
    if constexpr (internal::is_function<Result>)
      return nullptr;
    else
      return like;
  }

  std::shared_ptr<const typename TypedCall::Solve> solver;
  std::shared_ptr<StandIn> core;
};

namespace internal {

/// Splits a signature into its result, which is returned or else the last argument, and its inputs.
template <class Returned, class Indices, class... Arguments>
struct Split {
  static_assert(!has_blocks<Returned>,
                "Take a block vector as the last argument, so that its blocks are known.");
  using Base = OperatorOf<Returned, std::decay_t<Arguments>...>;
};

template <std::size_t... index, class... Arguments>
struct Split<void, std::index_sequence<index...>, Arguments...> {
  template <std::size_t i>
  using Type = std::decay_t<std::tuple_element_t<i, std::tuple<Arguments...>>>;
  using Base = OperatorOf<Type<sizeof...(index)>, Type<index>...>;
};

template <class Returned, class... Arguments>
using OperatorBase =
    typename Split<std::decay_t<Returned>, std::make_index_sequence<sizeof...(Arguments) - 1>,
                   Arguments...>::Base;

} // namespace internal

template <class Signature>
class Operator;

/// Stands in for a solver, with the solver's own signature: the surrogate answers where it can keep
/// the tolerance, and the solver elsewhere. It trains at its first call, or loads the stored model.
///
/// The solver returns its result, or fills its last argument. Its exceptions pass unchanged.
template <class Returned, class... Arguments>
class Operator<Returned(Arguments...)> : public internal::OperatorBase<Returned, Arguments...> {
  using Base = internal::OperatorBase<Returned, Arguments...>;
  using Value = std::decay_t<Returned>;

public:
  /// One description for each input, and last one for the result.
  template <class... Descriptions>
  Operator(std::function<Returned(Arguments...)> solver, const OperatorSettings &settings,
           const Descriptions &...descriptions)
      : Base(filling(std::move(solver)), settings, {descriptions...}) {
    static_assert(sizeof...(Descriptions) == sizeof...(Arguments) + (std::is_void_v<Value> ? 0 : 1),
                  "Describe each input, and then the result.");
  }

  Value operator()(Arguments... arguments) const {
    if constexpr (std::is_void_v<Value>)
      this->ask(arguments...);
    else {
      Value result{};
      this->ask(arguments..., result);
      return result;
    }
  }

  /// A copy that keeps this mode, and the model of its first call. Switching between solver and
  /// surrogate makes the map jump, which differences and line searches cannot bear.
  Operator pinned(Mode mode) const {
    Operator copy = *this;
    copy.pin = std::make_shared<StandIn::Pin>(mode);
    return copy;
  }

private:
  static typename Base::TypedCall::Solve filling(std::function<Returned(Arguments...)> solver) {
    if constexpr (std::is_void_v<Value>)
      return solver;
    else
      return [solver = std::move(solver)](const std::decay_t<Arguments> &...inputs, Value &result) {
        result = solver(inputs...);
      };
  }
};

namespace internal {

template <class Signature>
Signature *signature_of(const std::function<Signature> &);

} // namespace internal

template <class Lambda, class... Descriptions>
Operator(Lambda lambda, const OperatorSettings &, const Descriptions &...)
    -> Operator<std::remove_pointer_t<decltype(internal::signature_of(std::function(lambda)))>>;

} // namespace UQDeepONet
