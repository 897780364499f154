// Times a query through each kind of argument, on an unchanged mesh, beside the bare model's.
// Usage: field_queries [CELLS PER AXIS]. Its models go to output-field-queries/.

#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/uqdeeponet.h>

#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/numerics/vector_tools.h>

#include <format>
#include <iostream>

using namespace dealii;
using namespace UQDeepONet;

namespace {

/// The least over some rounds, in microseconds.
double time_of(const std::function<void()> &work) {
  double least = 1e9;
  for (int round = 0; round < 15; ++round) {
    const Stopwatch watch;
    for (int i = 0; i < 100; ++i)
      work();
    least = std::min(least, 1e4 * watch.seconds());
  }
  return least;
}

/// A mesh of quadratic elements, and a cheap nonlinear map onto it.
struct Square {
  explicit Square(unsigned n_cells) {
    GridGenerator::subdivided_hyper_cube(triangulation, n_cells);
    dof_handler.distribute_dofs(element);
    DoFTools::make_zero_boundary_constraints(dof_handler, constraints);
    constraints.close();
  }

  void respond(Vector<double> &u) const {
    for (double &value : u)
      value = std::exp(0.3 * value);
    constraints.distribute(u);
  }

  Triangulation<2> triangulation;
  FE_Q<2> element{2};
  DoFHandler<2> dof_handler{triangulation};
  AffineConstraints<double> constraints;
};

template <class Input>
void compare(const std::string &name, const Square &square, const Argument &description,
             const Input &input,
             const std::function<void(const Input &, Vector<double> &)> &spread) {
  OperatorSettings settings;
  settings.output_directory =
      std::format("output-field-queries/{}-{}", name, square.dof_handler.n_dofs());
  settings.n_calibration = 400;
  settings.n_test = 10;
  settings.surrogate.iterations = 300;
  settings.gate.audit_rate = 0;
  settings.gate.promise.tolerance = 0.2;
  const Operator solve(
      [&](const Input &a, Vector<double> &u) {
        u.reinit(square.dof_handler.n_dofs());
        spread(a, u);
        square.respond(u);
      },
      settings, description.drawn_from(GaussianField{0.5}),
      field_on(square.dof_handler, square.constraints));
  Vector<double> u;
  UQDEEPONET_REQUIRE(solve.ask(input, u).used_surrogate,
                     "The gate refused the input that was to be timed.");

  const CompiledModel model(read_model(settings.output_directory + "/model.nc").model);
  std::vector<double> output(u.size());
  const double whole = time_of([&] { solve(input, u); });
  const double bare =
      time_of([&] { model.predict(model.model().input.centre, Gate::open(), output); });
  std::cout << name << " to " << u.size() << " unknowns ("
            << model.model().components[0].basis.n_modes() << " modes): " << whole << " us, bare "
            << bare << " us, ratio " << whole / bare << std::endl;
}

void compare_all(unsigned n_cells) {
  const Square square(n_cells);
  const ScalarFunctionFromFunctionObject<2> wave(
      [](const Point<2> &p) { return std::sin(2 * p[0] + p[1]); });
  compare<Function<2>>("function", square, function_on(square.triangulation), wave,
                       [&](const Function<2> &a, Vector<double> &u) {
                         VectorTools::interpolate(square.dof_handler, a, u);
                       });

  Vector<double> field(square.dof_handler.n_dofs());
  VectorTools::interpolate(square.dof_handler, wave, field);
  compare<Vector<double>>("field", square, field_on(square.dof_handler), field,
                          [](const Vector<double> &a, Vector<double> &u) { u = a; });

  const Points grid{{uniform_axis("x", 8), uniform_axis("y", 8)}};
  Vector<double> values(grid.size());
  values = 0.5;
  compare<Vector<double>>("numbers", square, UQDeepONet::numbers(grid), values,
                          [](const Vector<double> &a, Vector<double> &u) {
                            for (std::size_t i = 0; i < u.size(); ++i)
                              u[i] = a[i % a.size()];
                          });

  Vector<double> cells(square.triangulation.n_active_cells());
  for (const auto &cell : square.triangulation.active_cell_iterators())
    cells[cell->active_cell_index()] = wave.value(cell->center());
  compare<Vector<double>>("cells", square, cell_values_on(square.triangulation), cells,
                          [&](const Vector<double> &a, Vector<double> &u) {
                            DoFTools::distribute_cell_to_dof_vector(square.dof_handler, a, u);
                          });
}

} // namespace

int main(int argc, char **argv) {
  try {
    compare_all(argc > 1 ? std::stoi(argv[1]) : 50);
    return 0;
  } catch (const std::exception &exception) {
    std::cerr << get_error_message(exception) << "\n";
    return 1;
  }
}
