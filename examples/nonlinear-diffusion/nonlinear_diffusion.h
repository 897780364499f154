#pragma once

#include <uqdeeponet/plugin/registry/solver.h>

#include <deal.II/base/parameter_handler.h>
#include <deal.II/base/quadrature.h>
#include <deal.II/dofs/dof_handler.h>
#include <deal.II/fe/fe.h>
#include <deal.II/fe/mapping.h>
#include <deal.II/lac/affine_constraints.h>
#include <deal.II/lac/sparsity_pattern.h>

#include <filesystem>

/// -div(exp(a) grad s) + k s^3 = f with s = 0 on the boundary, by quadratic elements and Newton's
/// method. The input is a on a grid over the mesh, and the output is s at the nodes.
class NonlinearDiffusion : public UQDeepONet::Solver {
public:
  struct Parameters {
    /// Empty for the plate with a hole.
    std::filesystem::path mesh_file;
    unsigned n_refinements;
    unsigned n_sensors;
    double reaction;
    double source;
  };

  static void declare_parameters(dealii::ParameterHandler &prm);
  explicit NonlinearDiffusion(dealii::ParameterHandler &prm);
  explicit NonlinearDiffusion(Parameters parameters);

  UQDeepONet::Layout layout() const override;
  void solve(UQDeepONet::Span<const double> a, UQDeepONet::Span<double> s) const override;
  UQDeepONet::Concurrency concurrency() const override {
    return UQDeepONet::Concurrency::thread_safe;
  }

  Parameters parameters;
  dealii::Triangulation<2> triangulation;
  std::unique_ptr<dealii::FiniteElement<2>> element;
  std::unique_ptr<dealii::Mapping<2>> mapping;
  dealii::DoFHandler<2> dof_handler{triangulation};

private:
  void make_mesh();

  dealii::Quadrature<2> quadrature;
  dealii::AffineConstraints<double> constraints;
  dealii::SparsityPattern pattern;
  UQDeepONet::Points sensors;
};
