// A surrogate for a solve that all ranks share.
// Usage: mpirun -n 2 distributed [FILE.prm]

#include "diffusion.h"

#include <uqdeeponet/uqdeeponet.h>

#include <deal.II/base/conditional_ostream.h>
#include <deal.II/base/parameter_handler.h>
#include <deal.II/numerics/data_out.h>

#include <iostream>

using namespace dealii;

namespace {

void run(const char *parameter_file) {
  ParameterHandler prm;
  prm.declare_entry("Refinements", "4", Patterns::Integer(2, 9));
  UQDeepONet::OperatorSettings settings;
  settings.log = &std::cout;
  settings.declare_parameters(prm);
  if (parameter_file != nullptr)
    prm.parse_input(parameter_file);
  settings.parse_parameters(prm);
  const Diffusion problem(prm.get_integer("Refinements"));

  // The mesh tells the operator which ranks share the solve.
  UQDeepONet::GaussianField conductivity{/*length*/ 0.8, /*deviation*/ 0.3};
  conductivity.log_normal = true;
  const UQDeepONet::Operator solve(
      [&](const Function<2> &a, Diffusion::Vector &u) { problem.solve(a, u); }, settings,
      UQDeepONet::function_on(problem.triangulation).drawn_from(conductivity),
      UQDeepONet::field_on(problem.dof_handler, problem.constraints));

  Diffusion::Vector u(problem.owned, problem.relevant, MPI_COMM_WORLD);
  Diffusion::Vector deviation(problem.owned, problem.relevant, MPI_COMM_WORLD);
  Diffusion::Vector answer(problem.owned, MPI_COMM_WORLD);
  Diffusion::Vector exact(problem.owned, MPI_COMM_WORLD);
  double worst = 0;
  for (int step = 0; step < 50; ++step) {
    const ScalarFunctionFromFunctionObject<2> a([step](const Point<2> &p) {
      return std::exp(0.3 * std::sin(p[0] + 0.1 * step) * std::cos(p[1]));
    });
    solve.ask(a, u, deviation);
    problem.solve(a, exact);
    answer = u;
    answer -= exact;
    worst = std::max(worst, answer.l2_norm() / exact.l2_norm());
  }
  const ConditionalOStream on_root(std::cout,
                                   Utilities::MPI::this_mpi_process(MPI_COMM_WORLD) == 0);
  on_root << solve.counters().description() << "The largest relative error is " << worst << "\n";

  DataOut<2> out;
  Vector<float> ranks(problem.triangulation.n_active_cells());
  ranks = static_cast<float>(problem.triangulation.locally_owned_subdomain());
  out.attach_dof_handler(problem.dof_handler);
  out.add_data_vector(u, "u");
  out.add_data_vector(deviation, "deviation");
  out.add_data_vector(ranks, "rank");
  out.build_patches();
  out.write_vtu_in_parallel("solution.vtu", MPI_COMM_WORLD);
}

} // namespace

int main(int argc, char **argv) {
  try {
    const Utilities::MPI::MPI_InitFinalize session(argc, argv, 1);
    run(argc > 1 ? argv[1] : nullptr);
  } catch (const std::exception &exception) {
    std::cerr << exception.what() << "\n";
    return 1;
  }
}
