#pragma once

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/lac/dynamic_sparsity_pattern.h>
#include <deal.II/lac/solver_cg.h>
#include <deal.II/lac/sparse_ilu.h>
#include <deal.II/lac/sparse_matrix.h>
#include <deal.II/numerics/vector_tools.h>

/// Aristoff and Bangerth's benchmark (arXiv:2102.07263): -div(theta grad u) = 10 on the unit square
/// with u = 0 on its boundary, on 32 x 32 bilinear cells.
class ForwardModel {
public:
  static constexpr std::size_t n_parameters = 64;
  static constexpr std::size_t n_measurements = 169;

  ForwardModel() {
    using namespace dealii;
    GridGenerator::hyper_cube(triangulation);
    triangulation.refine_global(5);
    dof_handler.distribute_dofs(element);
    DoFTools::make_zero_boundary_constraints(dof_handler, constraints);
    constraints.close();
    DynamicSparsityPattern entries(dof_handler.n_dofs());
    DoFTools::make_sparsity_pattern(dof_handler, entries, constraints, false);
    pattern.copy_from(entries);
    load.reinit(dof_handler.n_dofs());
    VectorTools::create_right_hand_side(dof_handler, QGauss<2>(2),
                                        Functions::ConstantFunction<2>(10), load, constraints);

    // All cells are alike.
    FEValues<2> values(element, QGauss<2>(2), update_gradients | update_JxW_values);
    values.reinit(dof_handler.begin_active());
    for (const unsigned q : values.quadrature_point_indices())
      for (const unsigned i : values.dof_indices())
        for (const unsigned j : values.dof_indices())
          unit_matrix(i, j) += values.shape_grad(i, q) * values.shape_grad(j, q) * values.JxW(q);

    Vector<double> weights(dof_handler.n_dofs());
    for (int i = 1; i <= 13; ++i)
      for (int j = 1; j <= 13; ++j) {
        VectorTools::create_point_source_vector(dof_handler, Point<2>(i / 14., j / 14.), weights);
        auto &probe = probes.emplace_back();
        for (std::size_t k = 0; k < weights.size(); ++k)
          if (weights[k] != 0)
            probe.emplace_back(k, weights[k]);
      }
  }

  /// From theta on an 8 x 8 grid, x fastest, to u at (i / 14, j / 14), y fastest.
  std::vector<double> measure(const std::vector<double> &theta) const {
    using namespace dealii;
    SparseMatrix<double> matrix(pattern);
    FullMatrix<double> cell_matrix(4, 4);
    std::vector<types::global_dof_index> indices(4);
    for (const auto &cell : dof_handler.active_cell_iterators()) {
      const Point<2> block = 8 * cell->center();
      cell_matrix.equ(theta[static_cast<int>(block[0]) + 8 * static_cast<int>(block[1])],
                      unit_matrix);
      cell->get_dof_indices(indices);
      constraints.distribute_local_to_global(cell_matrix, indices, matrix);
    }
    SparseILU<double> preconditioner;
    preconditioner.initialize(matrix);
    SolverControl control(1000, 1e-10 * load.l2_norm());
    Vector<double> u(load.size());
    SolverCG<>(control).solve(matrix, u, load, preconditioner);

    std::vector<double> z(probes.size());
    for (std::size_t m = 0; m < z.size(); ++m)
      for (const auto &[index, weight] : probes[m])
        z[m] += weight * u[index];
    return z;
  }

private:
  dealii::Triangulation<2> triangulation;
  dealii::FE_Q<2> element{1};
  dealii::DoFHandler<2> dof_handler{triangulation};
  dealii::AffineConstraints<double> constraints;
  dealii::SparsityPattern pattern;
  dealii::Vector<double> load;
  dealii::FullMatrix<double> unit_matrix{4, 4};
  std::vector<std::vector<std::pair<std::size_t, double>>> probes;
};
