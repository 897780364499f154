#pragma once

#include <uqdeeponet/plugin/drop_in/operator_settings.h>
#include <uqdeeponet/plugin/drop_in/signature.h>
#include <uqdeeponet/plugin/operator/gatekeeper.h>

namespace UQDeepONet {

/// All of an Operator that does not depend on its C++ types. Where ranks share each solve, the root
/// alone holds the model and decides, and every function but the accessors is collective.
class StandIn {
public:
  /// A mode, and the model of the first call that needed one.
  struct Pin {
    explicit Pin(Mode mode) : held{mode, nullptr} {}
    std::mutex mutex;
    Gatekeeper::Pin held;
  };

  /// A linear map between whole vectors: all inputs' entries in turn, and the result's.
  struct Derivative {
    std::size_t n_rows = 0;
    std::size_t n_columns = 0;
    std::function<void(Span<const double>, Span<double>)> apply;
    std::function<void(Span<const double>, Span<double>)> apply_transposed;
  };

  /// The last argument is the result.
  StandIn(OperatorSettings settings, std::vector<ArgumentSpec> arguments);

  Answer answer(Call &call, Pin *pin);

  /// A solve that throws loses no other answer.
  std::vector<Answer> answer(const std::vector<Call *> &calls, Pin *pin);

  /// Calls `take()` after each member's answer has been written to the call's result.
  void members(Call &call, Pin *pin, const std::function<void()> &take);

  Derivative jacobian(const Call &call, Pin *pin);

  void retrain();

  /// On the root; the others count nothing.
  GateCounters counters() const;

private:
  /// A call as the model sees it.
  struct Query {
    Bounds bounds;
    std::vector<double> input;
    SolveNotes notes;
  };

  Reason obstacle(const Call &call, Bounds &bounds);
  void start(const Call &first);
  Query read(const Call &call, Bounds bounds) const;
  Query read_for_model(const Call &call, Pin *pin, std::shared_ptr<const CompiledModel> &model);
  std::optional<Gatekeeper::Pin> hold(Pin *pin) const;
  Answer bypass(Call &call, Reason reason);
  void fall_back(Call &call, const Query &query, const Gatekeeper::Decision &decision);
  void deliver(Call &call, const Bound &result, const AnswerFields &fields) const;
  void clear_spreads(Call &call) const;

  OperatorSettings settings;
  std::vector<ArgumentSpec> specs;
  SolverRunner runner;
  std::mutex starting;
  std::atomic<bool> started = false;
  std::map<std::string, double> watched_values;
  std::optional<Signature> signature;
  /// Only on the root.
  std::optional<Gatekeeper> keeper;
};

} // namespace UQDeepONet
