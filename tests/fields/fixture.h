#pragma once

#include <uqdeeponet/tests/support/in_folder.h>
#include <uqdeeponet/uqdeeponet.h>

#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/numerics/vector_tools.h>

namespace UQDeepONet {

using Field = dealii::Vector<double>;

/// For maps that are nearly linear.
inline OperatorSettings quick_settings() {
  OperatorSettings settings;
  settings.n_training = 80;
  settings.n_calibration = 60;
  settings.n_test = 5;
  settings.surrogate.ensemble_size = 3;
  settings.surrogate.width = 16;
  settings.surrogate.depth = 2;
  settings.surrogate.iterations = 100;
  settings.gate.promise = {0.01, 0.15, 0.9};
  settings.gate.audit_rate = 0;
  return settings;
}

inline const GaussianField smooth_field{2, 0.3, 1};

/// Draw number `index` of that field on [low, 1]^dim, which no training has seen.
template <int dim>
dealii::ScalarFunctionFromFunctionObject<dim> fresh_function(std::size_t index, double low = 0) {
  const FieldSampler sampler(smooth_field,
                             Points{std::vector(dim, uniform_axis("", 2, low, 1))}.coordinates());
  return dealii::ScalarFunctionFromFunctionObject<dim>(
      [field = sampler.draw(RandomKey(77, Stream::inputs)[index])](const dealii::Point<dim> &p) {
        return field(coordinates_of(p).data());
      });
}

template <class Vector>
double relative_gap(Vector value, const Vector &truth) {
  value -= truth;
  return value.l2_norm() / truth.l2_norm();
}

/// Quadratic elements on the unit square, and a "solver" that interpolates (1 + x y) f.
class OnSquare : public InFolder {
protected:
  OnSquare() {
    dealii::GridGenerator::hyper_cube(triangulation);
    triangulation.refine_global(2);
    distribute();
  }

  void distribute() {
    dof_handler.distribute_dofs(element);
    constrain();
  }

  void constrain() {
    constraints.clear();
    dealii::DoFTools::make_hanging_node_constraints(dof_handler, constraints);
    constraints.close();
  }

  void refine_near(const dealii::Point<2> &centre) {
    for (const auto &cell : triangulation.active_cell_iterators())
      if (cell->center().distance(centre) < 0.3)
        cell->set_refine_flag();
    triangulation.execute_coarsening_and_refinement();
    distribute();
  }

  void solve(const dealii::Function<2> &f, Field &u) const {
    ++n_solves;
    u.reinit(dof_handler.n_dofs());
    dealii::VectorTools::interpolate(
        dof_handler, dealii::ScalarFunctionFromFunctionObject<2>([&](const dealii::Point<2> &p) {
          return gain * (1 + p[0] * p[1]) * f.value(p);
        }),
        u);
    constraints.distribute(u);
  }

  using FieldOperator = Operator<void(const dealii::Function<2> &, Field &)>;

  FieldOperator make() {
    return {[this](const dealii::Function<2> &f, Field &u) { solve(f, u); }, settings,
            function_on(triangulation).with_points(40).drawn_from(smooth_field),
            field_on(dof_handler, constraints)};
  }

  /// Asks fresh inputs, checks every answer, and returns the share that the surrogate gave.
  double share_accepted(const FieldOperator &fast, std::size_t count = 30) {
    double n_accepted = 0;
    Field u;
    Field truth;
    for (std::size_t i = 0; i < count; ++i) {
      const auto f = fresh_function<2>(n_asked++);
      const bool used = fast.ask(f, u).used_surrogate;
      solve(f, truth);
      EXPECT_LE(relative_gap(u, truth), used ? settings.gate.promise.tolerance : 0);
      n_accepted += used ? 1 : 0;
    }
    return n_accepted / static_cast<double>(count);
  }

  OperatorSettings settings = quick_settings();
  dealii::Triangulation<2> triangulation;
  dealii::FE_Q<2> element{2};
  dealii::DoFHandler<2> dof_handler{triangulation};
  dealii::AffineConstraints<double> constraints;
  double gain = 1;
  std::size_t n_asked = 0;
  mutable std::atomic<std::size_t> n_solves = 0;
};

} // namespace UQDeepONet
