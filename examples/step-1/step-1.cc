// Gives a Poisson solver a surrogate, and moves a heat source across the square with it.
// Usage: step-1 [FILE.prm]

#include "poisson.h"

#include <uqdeeponet/uqdeeponet.h>

#include <deal.II/base/parameter_handler.h>
#include <deal.II/numerics/data_out.h>

#include <fstream>
#include <iostream>

using namespace dealii;

namespace {

ScalarFunctionFromFunctionObject<2> source_at(const Point<2> &centre, double width) {
  return ScalarFunctionFromFunctionObject<2>([=](const Point<2> &p) {
    return 1 + std::exp(-centre.distance_square(p) / (2 * width * width));
  });
}

void run(const char *parameter_file) {
  ParameterHandler prm;
  prm.declare_entry("Refinements", "6", Patterns::Integer(2, 9));
  UQDeepONet::OperatorSettings settings;
  settings.log = &std::cout;
  settings.declare_parameters(prm);
  if (parameter_file != nullptr)
    prm.parse_input(parameter_file);
  settings.parse_parameters(prm);
  const Poisson poisson(prm.get_integer("Refinements"));

  const UQDeepONet::Operator solve(
      [&](const Function<2> &f, Vector<double> &u) { poisson.solve(f, u); }, settings,
      UQDeepONet::function_on(poisson.triangulation)
          .drawn_from(UQDeepONet::GaussianField{/*length*/ 0.25, /*deviation*/ 0.5, /*mean*/ 1}),
      UQDeepONet::field_on(poisson.dof_handler, poisson.constraints));

  Vector<double> u;
  for (int step = 0; step < 200; ++step)
    solve(source_at({0.2 + 0.003 * step, 0.4}, 0.25), u);

  // The training inputs hold no source this narrow, so the solver answers.
  solve(source_at({0.5, 0.5}, 0.02), u);
  std::cout << solve.counters().description();

  const auto source = source_at({0.3, 0.7}, 0.25);
  Vector<double> deviation;
  Vector<double> error;
  const UQDeepONet::Answer answer = solve.ask(source, u, deviation);
  poisson.solve(source, error);
  error -= u;
  std::cout << "The " << (answer.used_surrogate ? "surrogate" : "solver")
            << " answered, with a relative error of " << error.l2_norm() / u.l2_norm() << "\n";

  DataOut<2> out;
  out.add_data_vector(poisson.dof_handler, u, "u");
  out.add_data_vector(poisson.dof_handler, deviation, "deviation");
  out.add_data_vector(poisson.dof_handler, error, "error");
  out.build_patches();
  std::ofstream file("solution.vtu");
  out.write_vtu(file);
}

} // namespace

int main(int argc, char **argv) {
  try {
    run(argc > 1 ? argv[1] : nullptr);
  } catch (const std::exception &exception) {
    std::cerr << exception.what() << "\n";
    return 1;
  }
}
