#include "nonlinear_diffusion.h"

#include <uqdeeponet/plugin/fields/point_rows.h>
#include <uqdeeponet/plugin/registry/registry.h>
#include <uqdeeponet/surrogate/base/error.h>
#include <uqdeeponet/surrogate/base/grid_function.h>

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_simplex_p.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/grid/grid_in.h>
#include <deal.II/grid/grid_tools.h>
#include <deal.II/grid/manifold_lib.h>
#include <deal.II/lac/dynamic_sparsity_pattern.h>
#include <deal.II/lac/precondition.h>
#include <deal.II/lac/solver_cg.h>
#include <deal.II/lac/sparse_matrix.h>

#include <fstream>

using namespace dealii;
using UQDeepONet::Span;

UQDEEPONET_REGISTER_SOLVER(NonlinearDiffusion, "nonlinear-diffusion");

void NonlinearDiffusion::declare_parameters(ParameterHandler &prm) {
  prm.declare_entry("Mesh file", "", Patterns::FileName(),
                    "A Gmsh file of triangles or quadrilaterals; empty for the plate with a hole.");
  prm.declare_entry("Refinements", "3", Patterns::Integer(0, 8));
  prm.declare_entry("Sensors per axis", "17", Patterns::Integer(4, 200));
  prm.declare_entry("Reaction", "10", Patterns::Double(0), "k");
  prm.declare_entry("Source", "20", Patterns::Double(), "f");
}

NonlinearDiffusion::NonlinearDiffusion(ParameterHandler &prm)
    : NonlinearDiffusion({UQDeepONet::input_file(prm, "Mesh file"),
                          static_cast<unsigned>(prm.get_integer("Refinements")),
                          static_cast<unsigned>(prm.get_integer("Sensors per axis")),
                          prm.get_double("Reaction"), prm.get_double("Source")}) {}

NonlinearDiffusion::NonlinearDiffusion(Parameters given) : parameters(std::move(given)) {
  make_mesh();
  const auto [low, high] = GridTools::compute_bounding_box(triangulation).get_boundary_points();
  sensors = {{UQDeepONet::uniform_axis("x", parameters.n_sensors, low[0], high[0]),
              UQDeepONet::uniform_axis("y", parameters.n_sensors, low[1], high[1])}};
  triangulation.refine_global(parameters.n_refinements);

  const auto shape = triangulation.get_reference_cells()[0];
  element = shape.is_hyper_cube() ? FE_Q<2>(2).clone() : FE_SimplexP<2>(2).clone();
  mapping = shape.get_default_mapping<2>(shape.is_hyper_cube() ? 2 : 1);
  quadrature = shape.is_hyper_cube() ? Quadrature<2>(QGauss<2>(3)) : QGaussSimplex<2>(3);
  dof_handler.distribute_dofs(*element);
  DoFTools::make_zero_boundary_constraints(dof_handler, constraints);
  constraints.close();
  DynamicSparsityPattern entries(dof_handler.n_dofs());
  DoFTools::make_sparsity_pattern(dof_handler, entries, constraints, false);
  pattern.copy_from(entries);
}

void NonlinearDiffusion::make_mesh() {
  if (parameters.mesh_file.empty()) {
    // The square [-1/2, 1/2]^2, whose hole has its manifold attached.
    GridGenerator::hyper_cube_with_cylindrical_hole(triangulation, 0.15, 0.5);
    return;
  }
  std::ifstream file(parameters.mesh_file);
  GridIn<2>(triangulation).read_msh(file);
  UQDeepONet::require(triangulation.get_reference_cells().size() == 1,
                      parameters.mesh_file.string(), " mixes triangles and quadrilaterals.");
}

UQDeepONet::Layout NonlinearDiffusion::layout() const {
  std::vector<Point<2>> nodes(dof_handler.n_dofs());
  DoFTools::map_dofs_to_support_points(*mapping, dof_handler, nodes);
  return {{{"a", sensors}}, UQDeepONet::scattered_points(UQDeepONet::rows_of(nodes))};
}

void NonlinearDiffusion::solve(Span<const double> a, Span<double> s) const {
  const UQDeepONet::GridFunction log_conductivity(sensors, a);
  FEValues<2> values(*mapping, *element, quadrature,
                     update_values | update_gradients | update_quadrature_points |
                         update_JxW_values);
  const unsigned n = values.dofs_per_cell;
  FullMatrix<double> cell_matrix(n, n);
  Vector<double> cell_vector(n);
  std::vector<types::global_dof_index> indices(n);

  // The diffusion is linear, so it is assembled once. The reaction needs only each point's weight.
  SparseMatrix<double> diffusion(pattern);
  std::vector<double> weights;
  for (const auto &cell : dof_handler.active_cell_iterators()) {
    values.reinit(cell);
    cell_matrix = 0;
    for (const unsigned q : values.quadrature_point_indices()) {
      weights.push_back(values.JxW(q));
      const auto x = UQDeepONet::coordinates_of(values.quadrature_point(q));
      const double weight = std::exp(log_conductivity(x.data())) * values.JxW(q);
      for (unsigned i = 0; i < n; ++i)
        for (unsigned j = 0; j < n; ++j)
          cell_matrix(i, j) += weight * values.shape_grad(i, q) * values.shape_grad(j, q);
    }
    cell->get_dof_indices(indices);
    constraints.distribute_local_to_global(cell_matrix, indices, diffusion);
  }

  SparseMatrix<double> jacobian(pattern);
  Vector<double> solution(dof_handler.n_dofs());
  Vector<double> residual(solution.size());
  Vector<double> update(solution.size());
  for (int step = 0; step < 50; ++step) {
    jacobian.copy_from(diffusion);
    diffusion.vmult(residual, solution);
    const double *weight = weights.data();
    for (const auto &cell : dof_handler.active_cell_iterators()) {
      cell->get_dof_indices(indices);
      cell_matrix = 0;
      cell_vector = 0;
      for (unsigned q = 0; q < quadrature.size(); ++q, ++weight) {
        double value = 0;
        for (unsigned i = 0; i < n; ++i)
          value += solution[indices[i]] * values.shape_value(i, q);
        const double slope = parameters.reaction * value * value;
        for (unsigned i = 0; i < n; ++i) {
          const double test = *weight * values.shape_value(i, q);
          cell_vector[i] += (slope * value - parameters.source) * test;
          for (unsigned j = 0; j < n; ++j)
            cell_matrix(i, j) += 3 * slope * test * values.shape_value(j, q);
        }
      }
      constraints.distribute_local_to_global(cell_matrix, cell_vector, indices, jacobian, residual);
    }

    PreconditionSSOR<> preconditioner;
    preconditioner.initialize(jacobian, 1.2);
    SolverControl control(10000, 1e-4 * residual.l2_norm());
    update = 0;
    SolverCG<>(control).solve(jacobian, update, residual, preconditioner);
    solution -= update;
    if (update.l2_norm() <= 1e-6 * solution.l2_norm()) {
      std::copy(solution.begin(), solution.end(), s.begin());
      return;
    }
  }
  throw std::runtime_error("Newton's method did not converge.");
}
