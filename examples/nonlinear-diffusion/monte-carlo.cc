// A Monte Carlo study of the nonlinear diffusion problem, on one thread.
// Usage: monte-carlo FILE.prm [INPUTS] ["Subsection/Entry=value" ...]

#include "nonlinear_diffusion.h"

#include <uqdeeponet/plugin/pipeline/open_operator.h>

#include <deal.II/numerics/data_out.h>
#include <deal.II/numerics/vector_tools.h>

#include <fstream>
#include <iostream>

using namespace UQDeepONet;
using Field = dealii::Vector<double>;

namespace {

Span<double> span_of(Field &field) {
  return {field.begin(), field.size()};
}

/// The inputs of the study, which follow those that the run has tested.
std::vector<double> draw_input(const Problem &problem, std::size_t index) {
  std::vector<double> a(problem.layout.n_inputs());
  problem.source->draw({problem.settings.seed, SampleSet::test, problem.settings.n_test + index},
                       a);
  return a;
}

struct Moments {
  explicit Moments(std::size_t size) : mean(size), squares(size) {}

  void add(const Field &field) {
    ++count;
    for (std::size_t i = 0; i < field.size(); ++i) {
      const double step = field[i] - mean[i];
      mean[i] += step / count;
      squares[i] += step * (field[i] - mean[i]);
    }
  }

  Field deviation() const {
    Field result = squares;
    for (double &value : result)
      value = std::sqrt(value / count);
    return result;
  }

  Field mean;
  Field squares;
  double count = 0;
};

/// Seconds per solve on the coarsest mesh that misses the tolerance no more often than the gate
/// may.
double coarsest_solve_seconds(const Problem &problem, const NonlinearDiffusion &fine,
                              const std::vector<Field> &truths) {
  const Promise &promise = problem.settings.gate.promise;
  NonlinearDiffusion::Parameters parameters = fine.parameters;
  for (parameters.n_refinements = 0;; ++parameters.n_refinements) {
    const NonlinearDiffusion coarse(parameters);
    Field s(coarse.dof_handler.n_dofs());
    Field error(fine.dof_handler.n_dofs());
    double seconds = 0;
    double n_missed = 0;
    for (std::size_t i = 0; i < truths.size(); ++i) {
      const std::vector<double> a = draw_input(problem, i);
      const Stopwatch watch;
      coarse.solve(a, span_of(s));
      seconds += watch.seconds();
      dealii::VectorTools::interpolate_to_different_mesh(coarse.dof_handler, s, fine.dof_handler,
                                                         error);
      error -= truths[i];
      n_missed += error.l2_norm() > promise.tolerance * truths[i].l2_norm() ? 1 : 0;
    }
    if (const auto n = static_cast<double>(truths.size()); n_missed <= promise.risk * n) {
      std::cout << "The coarsest mesh within the tolerance has " << s.size() << " of the "
                << error.size() << " unknowns\n";
      return seconds / n;
    }
  }
}

void study(const Problem &problem, std::size_t n_inputs) {
  const auto &solver = dynamic_cast<const NonlinearDiffusion &>(*problem.solver);
  const std::unique_ptr<GatedOperator> solve = open_operator(problem, &std::cout);

  Field s(problem.layout.n_outputs());
  Moments solutions(s.size());
  Moments errors(s.size());
  std::vector<Field> truths;
  double seconds = 0;
  double accepted_seconds = 0;
  double solver_seconds = 0;
  for (std::size_t i = 0; i < n_inputs; ++i) {
    const std::vector<double> a = draw_input(problem, i);
    const Stopwatch watch;
    const Answer answer = (*solve)(a, span_of(s));
    seconds += watch.seconds();
    accepted_seconds += answer.used_surrogate ? watch.seconds() : 0;
    solutions.add(s);

    // The first inputs are solved too, to show the error and to time the solver.
    if (i < 100) {
      const Stopwatch solver_watch;
      solver.solve(a, span_of(truths.emplace_back(s.size())));
      solver_seconds += solver_watch.seconds();
      errors.add(s -= truths.back());
    }
  }

  const GateCounters counters = solve->counters();
  std::cout << counters.description();
  const auto report = [&](const char *mesh, double per_solve) {
    std::cout << "Against " << mesh << " (" << 1e3 * per_solve << " ms a solve): "
              << per_solve * static_cast<double>(counters.n_accepted()) / accepted_seconds
              << "x per accepted answer, " << per_solve * static_cast<double>(n_inputs) / seconds
              << "x overall\n";
  };
  if (counters.n_accepted() > 0) {
    report("the full mesh", solver_seconds / static_cast<double>(truths.size()));
    report("that mesh", coarsest_solve_seconds(problem, solver, truths));
  }

  dealii::DataOut<2> out;
  const Field deviation = solutions.deviation();
  const Field error = errors.deviation();
  out.add_data_vector(solver.dof_handler, solutions.mean, "mean");
  out.add_data_vector(solver.dof_handler, deviation, "deviation");
  out.add_data_vector(solver.dof_handler, error, "error");
  out.build_patches(*solver.mapping, 2);
  std::ofstream file("monte-carlo.vtu");
  out.write_vtu(file);
}

} // namespace

int main(int argc, char **argv) {
  try {
    if (argc < 2)
      throw std::invalid_argument("Usage: monte-carlo FILE.prm [INPUTS] [Entry=value ...]");
    study(read_problem(argv[1], {argv + std::min(argc, 3), argv + argc}),
          argc > 2 ? std::stoul(argv[2]) : 20000);
  } catch (const std::exception &exception) {
    std::cerr << exception.what() << "\n";
    return 1;
  }
}
