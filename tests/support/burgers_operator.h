#pragma once

#include <uqdeeponet/plugin/pipeline/open_operator.h>
#include <uqdeeponet/tests/support/program.h>
#include <uqdeeponet/tests/support/small_burgers.h>

namespace UQDeepONet {

/// Counts the calls of a solver, and can spoil its answers.
struct WatchedSolver : Solver {
  explicit WatchedSolver(std::shared_ptr<const Solver> plain) : plain(std::move(plain)) {}

  Layout layout() const override { return plain->layout(); }
  Concurrency concurrency() const override { return declared; }

  void solve(Span<const double> input, Span<double> output) const override {
    if (!all_finite(input))
      throw std::domain_error("the user's own exception");
    ++n_solves;
    if (++n_running > 1)
      overlapped = true;
    plain->solve(input, output);
    --n_running;
    scale(output, drift);
  }

  std::shared_ptr<const Solver> plain;
  Concurrency declared = Concurrency::none;
  double drift = 1;
  mutable std::atomic<std::size_t> n_solves = 0;
  mutable std::atomic<int> n_running = 0;
  mutable std::atomic<bool> overlapped = false;
};

/// Operators for burgers.prm, and fresh inputs for them.
class WithBurgersOperator : public WithProgram {
protected:
  static constexpr std::size_t n = 200;

  WithBurgersOperator() {
    problem.solver = solver;
    for (std::size_t i = 0; i < n; ++i)
      draw(i, 1, inputs.row(i));
  }

  void draw(std::size_t index, double amplitude, Span<double> input) const {
    problem.source->draw({99, SampleSet::test, index}, input);
    scale(input, amplitude);
  }

  /// Trains the first time.
  std::unique_ptr<GatedOperator> in_mode(Mode mode, Start start = Start::file) {
    Progress silent;
    if (!stored)
      stored = obtain_model(problem, silent).first;
    solver->n_solves = 0;
    problem.settings.gate.mode = mode;
    return std::make_unique<GatedOperator>(problem, stored, start);
  }

  Answer ask(const GatedOperator &gated, std::size_t index, double amplitude = 1) const {
    std::vector<double> input(problem.layout.n_inputs());
    std::vector<double> output(problem.layout.n_outputs());
    draw(index, amplitude, input);
    return gated(input, output);
  }

  /// Checks each output against whoever is said to have given it; returns the surrogate's count.
  std::size_t ask_all(const GatedOperator &gated) const {
    Matrix<double> outputs = random_matrix<double>(n, problem.layout.n_outputs(), 1);
    Matrix<double> deviations = outputs;
    Matrix<double> bands = outputs;
    const std::vector<Answer> answers =
        gated(inputs.view(), outputs.view(), deviations.view(), bands.view());
    const AllAnswers surrogate(*gated.model(), inputs);
    std::vector<double> truth(outputs.n_columns());
    std::size_t count = 0;
    for (std::size_t i = 0; i < n; ++i) {
      const bool used = answers[i].used_surrogate;
      solver->plain->solve(inputs.row(i), truth);
      EXPECT_EQ(distance(outputs.row(i), used ? surrogate.means.row(i) : Span<const double>(truth)),
                0);
      EXPECT_EQ(norm(deviations.row(i)), used ? norm(surrogate.deviations.row(i)) : 0);
      EXPECT_EQ(norm(bands.row(i)) > 0, used);
      count += used ? 1 : 0;
    }
    return count;
  }

  Problem problem = read_problem("burgers.prm", {"Gate/Tolerance=0.02"});
  std::shared_ptr<WatchedSolver> solver = std::make_shared<WatchedSolver>(problem.solver);
  Matrix<double> inputs{n, problem.layout.n_inputs()};
  std::optional<StoredModel> stored;
};

} // namespace UQDeepONet
