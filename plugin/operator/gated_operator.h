#pragma once

#include <uqdeeponet/plugin/operator/gatekeeper.h>

namespace UQDeepONet {

/// Stands in for a registered Solver: the surrogate answers where the gate lets it, and the solver
/// elsewhere. Any number of threads may call it.
class GatedOperator {
public:
  /// Without a model it begins as the plain solver.
  GatedOperator(const Problem &problem, std::optional<StoredModel> stored, Start start,
                std::shared_ptr<Progress> progress = std::make_shared<Progress>());

  const Problem &problem() const { return keeper.problem(); }

  /// `deviation` is the ensemble's pointwise standard deviation, and `band` half the width of the
  /// conformal band. Both are zero for the solver's answers; leave them empty to skip their cost.
  /// The solver's exceptions pass unchanged.
  Answer operator()(Span<const double> input, Span<double> output, Span<double> deviation = {},
                    Span<double> band = {}) const;

  /// One query per row, in parallel. A solve that fails loses no other row; its own is NaN.
  std::vector<Answer> operator()(MatrixView<const double> inputs, MatrixView<double> outputs,
                                 MatrixView<double> deviations = {},
                                 MatrixView<double> bands = {}) const;

  /// The present model, for its members' answers and its Jacobian. Null while there is none.
  std::shared_ptr<const CompiledModel> model() const;

  /// Learns from the solves gathered so far. Other threads may go on asking.
  void retrain() const { keeper.retrain(); }

  GateCounters counters() const { return keeper.counters(); }

  /// What the destructor does, but with errors reported.
  void save() const { keeper.save(); }

private:
  void check_sizes(MatrixView<const double> inputs, const AnswerFields &fields) const;
  void fall_back(const Gatekeeper::Decision &decision, Span<const double> input,
                 const AnswerFields &fields) const;

  mutable Gatekeeper keeper;
  SolverRunner runner;
  std::size_t n_inputs;
  std::size_t n_outputs;
};

} // namespace UQDeepONet
