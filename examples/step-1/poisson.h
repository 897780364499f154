#pragma once

// A plain deal.II solver, which knows nothing of surrogates.

#include <deal.II/base/function.h>
#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/lac/dynamic_sparsity_pattern.h>
#include <deal.II/lac/precondition.h>
#include <deal.II/lac/solver_cg.h>
#include <deal.II/lac/sparse_matrix.h>
#include <deal.II/numerics/matrix_tools.h>
#include <deal.II/numerics/vector_tools.h>

/// -Laplace u = f on the unit square, with u = 0 on its boundary.
struct Poisson {
  explicit Poisson(unsigned n_refinements) {
    using namespace dealii;
    GridGenerator::hyper_cube(triangulation);
    triangulation.refine_global(n_refinements);
    dof_handler.distribute_dofs(element);
    DoFTools::make_zero_boundary_constraints(dof_handler, constraints);
    constraints.close();

    DynamicSparsityPattern entries(dof_handler.n_dofs());
    DoFTools::make_sparsity_pattern(dof_handler, entries, constraints);
    pattern.copy_from(entries);
    matrix.reinit(pattern);
    const Function<2> *no_coefficient = nullptr;
    MatrixCreator::create_laplace_matrix(dof_handler, QGauss<2>(2), matrix, no_coefficient,
                                         constraints);
  }

  void solve(const dealii::Function<2> &f, dealii::Vector<double> &u) const {
    using namespace dealii;
    Vector<double> load(dof_handler.n_dofs());
    VectorTools::create_right_hand_side(dof_handler, QGauss<2>(2), f, load, constraints);
    PreconditionSSOR<> preconditioner;
    preconditioner.initialize(matrix, 1.7);
    SolverControl control(1000, 1e-9 * load.l2_norm());
    u.reinit(load);
    SolverCG<>(control).solve(matrix, u, load, preconditioner);
    constraints.distribute(u);
  }

  dealii::Triangulation<2> triangulation;
  dealii::FE_Q<2> element{1};
  dealii::DoFHandler<2> dof_handler{triangulation};
  dealii::AffineConstraints<double> constraints;
  dealii::SparsityPattern pattern;
  dealii::SparseMatrix<double> matrix;
};
