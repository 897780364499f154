#pragma once

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/distributed/tria.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/lac/solver_cg.h>
#include <deal.II/lac/trilinos_precondition.h>
#include <deal.II/lac/trilinos_sparse_matrix.h>
#include <deal.II/lac/trilinos_sparsity_pattern.h>
#include <deal.II/lac/trilinos_vector.h>

/// -div(a grad u) = 1 on an L with u = 0 on its boundary, on a p4est mesh that is finer at the
/// inner corner. All ranks share each solve.
struct Diffusion {
  using Vector = dealii::TrilinosWrappers::MPI::Vector;

  explicit Diffusion(unsigned n_refinements) {
    using namespace dealii;
    GridGenerator::hyper_L(triangulation);
    triangulation.refine_global(n_refinements);
    for (const auto &cell : triangulation.active_cell_iterators())
      if (cell->is_locally_owned() && cell->center().norm() < 0.3)
        cell->set_refine_flag();
    triangulation.execute_coarsening_and_refinement();

    dof_handler.distribute_dofs(element);
    owned = dof_handler.locally_owned_dofs();
    relevant = DoFTools::extract_locally_relevant_dofs(dof_handler);
#if DEAL_II_VERSION_GTE(9, 6, 0)
    constraints.reinit(owned, relevant);
#else
    constraints.reinit(relevant);
#endif
    DoFTools::make_hanging_node_constraints(dof_handler, constraints);
    DoFTools::make_zero_boundary_constraints(dof_handler, constraints);
    constraints.close();
    pattern.reinit(owned, owned, relevant, MPI_COMM_WORLD);
    DoFTools::make_sparsity_pattern(dof_handler, pattern, constraints, false);
    pattern.compress();
  }

  /// `u` may have ghost entries.
  void solve(const dealii::Function<2> &a, Vector &u) const {
    using namespace dealii;
    TrilinosWrappers::SparseMatrix matrix(pattern);
    Vector load(owned, MPI_COMM_WORLD);
    FEValues<2> values(element, QGauss<2>(2),
                       update_values | update_gradients | update_quadrature_points |
                           update_JxW_values);
    FullMatrix<double> cell_matrix(4, 4);
    dealii::Vector<double> cell_load(4);
    std::vector<types::global_dof_index> indices(4);
    for (const auto &cell : dof_handler.active_cell_iterators()) {
      if (!cell->is_locally_owned())
        continue;
      values.reinit(cell);
      cell_matrix = 0;
      cell_load = 0;
      for (const unsigned q : values.quadrature_point_indices()) {
        const double weight = a.value(values.quadrature_point(q)) * values.JxW(q);
        for (const unsigned i : values.dof_indices()) {
          cell_load[i] += values.shape_value(i, q) * values.JxW(q);
          for (const unsigned j : values.dof_indices())
            cell_matrix(i, j) += weight * values.shape_grad(i, q) * values.shape_grad(j, q);
        }
      }
      cell->get_dof_indices(indices);
      constraints.distribute_local_to_global(cell_matrix, cell_load, indices, matrix, load);
    }
    matrix.compress(VectorOperation::add);
    load.compress(VectorOperation::add);

    TrilinosWrappers::PreconditionSSOR preconditioner;
    preconditioner.initialize(matrix);
    SolverControl control(10000, 1e-8 * load.l2_norm());
    Vector solution(owned, MPI_COMM_WORLD);
    SolverCG<Vector>(control).solve(matrix, solution, load, preconditioner);
    constraints.distribute(solution);
    u = solution;
  }

  dealii::parallel::distributed::Triangulation<2> triangulation{MPI_COMM_WORLD};
  dealii::FE_Q<2> element{1};
  dealii::DoFHandler<2> dof_handler{triangulation};
  dealii::IndexSet owned;
  dealii::IndexSet relevant;
  dealii::AffineConstraints<double> constraints;
  dealii::TrilinosWrappers::SparsityPattern pattern;
};
