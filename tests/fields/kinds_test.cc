// Each kind of argument, element and cell.

#include <uqdeeponet/tests/fields/fixture.h>

#include <deal.II/dofs/dof_renumbering.h>
#include <deal.II/fe/fe_dgp.h>
#include <deal.II/fe/fe_dgq.h>
#include <deal.II/fe/fe_raviart_thomas.h>
#include <deal.II/fe/fe_simplex_p.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/lac/block_vector.h>

namespace UQDeepONet {
namespace {

using namespace dealii;
using Kinds = OnSquare;
using Numbers = std::vector<double>;

/// Of a + b x + c |x|^2 in each component, a million times larger in each than in the one before.
template <int dim>
void check_element(Triangulation<dim> &triangulation, const FiniteElement<dim> &element,
                   const Mapping<dim> &mapping, double step = 1e6) {
  SCOPED_TRACE(element.get_name());
  DoFHandler<dim> dof_handler(triangulation);
  AffineConstraints<double> none;
  none.close();
  const auto solve = [&](const Numbers &k) {
    std::vector<std::function<double(const Point<dim> &)>> components;
    components.reserve(element.n_components());
    for (unsigned c = 0; c < element.n_components(); ++c)
      components.emplace_back([&, c](const Point<dim> &p) {
        return std::pow(step, c) * (k[0] + k[1] * p[0] + k[2] * p.square());
      });
    Field u(dof_handler.n_dofs());
    if (element.has_support_points())
      VectorTools::interpolate(mapping, dof_handler, FunctionFromFunctionObjects<dim>(components),
                               u);
    else
      VectorTools::project(mapping, dof_handler, none, QGauss<dim>(3),
                           FunctionFromFunctionObjects<dim>(components), u);
    return u;
  };
  OperatorSettings settings = quick_settings();
  settings.n_training = 12;
  const Operator fast(solve, settings, numbers(3).drawn_from(Box{{1, 0, 0}, {2, 1, 0.1}}),
                      field_on(mapping, dof_handler));

  const Numbers k = {1.4, 0.6, 0.04};
  for (const double tolerance : {1e-5, 1e-2}) {
    dof_handler.distribute_dofs(element);
    Field error = fast.pinned(Mode::surrogate)(k);
    const Field truth = solve(k);
    error -= truth;
    // By the first component, which may be the smallest.
    const IndexSet first =
        DoFTools::extract_dofs(dof_handler, ComponentMask(element.get_nonzero_components(0)));
    double squares = 0;
    double true_squares = 0;
    for (const auto i : first) {
      squares += error[i] * error[i];
      true_squares += truth[i] * truth[i];
    }
    EXPECT_LT(std::sqrt(squares / true_squares), tolerance);
    EXPECT_LT(error.l2_norm(), tolerance * truth.l2_norm());
    if (tolerance < 1e-3)
      triangulation.refine_global();
  }
}

template <int dim>
void check_on_cube(const FiniteElement<dim> &element, double step = 1e6) {
  Triangulation<dim> triangulation;
  if (element.reference_cell().is_hyper_cube())
    GridGenerator::subdivided_hyper_cube(triangulation, dim < 3 ? 4 : 2);
  else if constexpr (dim > 1)
    GridGenerator::subdivided_hyper_cube_with_simplices(triangulation, dim < 3 ? 3 : 1);
  check_element(triangulation, element,
                element.reference_cell().template get_default_linear_mapping<dim>(), step);
}

TEST_F(Kinds, NodalElementsInEachDimensionAndOnSimplices) {
  check_on_cube(FE_Q<1>(3));
  check_on_cube(FESystem<2>(FE_Q<2>(2), 2, FE_Q<2>(1), 1));
  check_on_cube(FE_Q<3>(1));
  check_on_cube(FE_SimplexP<2>(2));
  check_on_cube(FE_SimplexP<3>(2));
}

TEST_F(Kinds, ElementsWithoutOneValueAtTheirNodesAreProjected) {
  check_on_cube(FE_DGQ<2>(1));
  check_on_cube(FE_DGP<2>(1));
  check_on_cube(FE_RaviartThomas<2>(1), 1);
}

TEST_F(Kinds, ACurvedBoundaryMayMoveWithRefinement) {
  Triangulation<2> disk;
  GridGenerator::hyper_ball(disk);
  disk.refine_global(1);
  check_element(disk, FE_Q<2>(2), MappingQ<2>(2));
}

TEST_F(Kinds, AnyMixOfInputsFillsABlockVectorWithItsSpreads) {
  const auto mixed = [&](const Function<2> &f, const Field &field, const Vector<float> &cells,
                         double number, BlockVector<double> &u) {
    Field sum;
    solve(f, sum);
    sum.add(1, field);
    sum.add(cells.mean_value() + number);
    u = sum;
  };
  settings.n_training = 150;
  const Operator fast(
      mixed, settings, function_on(triangulation).with_points(40).drawn_from(smooth_field),
      field_on(dof_handler).drawn_from(smooth_field),
      cell_values_on(triangulation).drawn_from(Box{{1}, {2}}), scalar(0, 1), field_on(dof_handler));
  Field field;
  Vector<float> cells(16);
  cells = 1.4F;
  BlockVector<double> u(std::vector<types::global_dof_index>{50, 31});
  BlockVector<double> truth = u;
  BlockVector<double> deviation;
  BlockVector<double> band;
  int n_accepted = 0;
  for (std::size_t i = 0; i < 20; ++i) {
    field.reinit(dof_handler.n_dofs());
    VectorTools::interpolate(dof_handler, fresh_function<2>(100 + i), field);
    const bool used =
        fast.ask(fresh_function<2>(i), field, cells, 0.3, u, deviation, band).used_surrogate;
    mixed(fresh_function<2>(i), field, cells, 0.3, truth);
    EXPECT_LT(relative_gap(u, truth), 0.01);
    EXPECT_EQ(deviation.l2_norm() > 0 && band.block(1).l2_norm() > 0, used);
    n_accepted += used ? 1 : 0;
    DoFRenumbering::random(dof_handler);
  }
  EXPECT_GT(n_accepted, 12);
  EXPECT_ERROR(fast(fresh_function<2>(0), Field(3), cells, 0.3, u), "input 2 must have 81 values");
}

TEST_F(Kinds, OneOddEntryOfALongVectorIsSeen) {
  triangulation.refine_global(4);
  const Operator mean([](const Field &cells) { return cells.mean_value(); }, settings,
                      cell_values_on(triangulation).drawn_from(smooth_field), scalar());
  Field cells(triangulation.n_active_cells());
  const auto smooth = fresh_function<2>(1);
  for (const auto &cell : triangulation.active_cell_iterators())
    cells[cell->active_cell_index()] = smooth.value(cell->center());
  double value = 0;
  EXPECT_TRUE(mean.ask(cells, value).used_surrogate);
  EXPECT_NEAR(value, cells.mean_value(), 0.01 * value);
  for (std::size_t odd = 0; odd < cells.size(); odd += 97)
    for (const double change : {0.05, std::nan("")}) {
      Field spiked = cells;
      spiked[odd] += change;
      if (std::isnan(change))
        EXPECT_ERROR(mean.jacobian(spiked), "finite");
      else
        EXPECT_FALSE(mean.ask(spiked, value).used_surrogate) << odd;
    }
}

TEST_F(Kinds, AResultCanBeAFunction) {
  using Result = std::shared_ptr<Function<2>>;
  const auto hill = [](double height) -> Result {
    return std::make_shared<ScalarFunctionFromFunctionObject<2>>(
        [=](const Point<2> &p) { return 1 + height * std::sin(p[0] + 2 * p[1]); });
  };
  const Operator fast(hill, settings, scalar(0, 1), function_on(triangulation).with_points(200));
  const Result found = fast(0.4);
  EXPECT_EQ(fast.counters().n_accepted(), 1);
  for (const Point<2> &p : {Point<2>(0, 0), Point<2>(0.123, 0.77), Point<2>(1, 0.31)})
    EXPECT_NEAR(found->value(p), hill(0.4)->value(p), 1e-3);
  EXPECT_ERROR(found->value({2, 2}), "outside of its domain");
}

TEST_F(Kinds, TheJacobianIsALinearOperatorBetweenTheCallersVectors) {
  refine_near({0, 0});
  const auto doubled = [&](const Field &a) {
    Field u = a;
    u *= 2;
    return u;
  };
  const Operator fast(doubled, settings, field_on(dof_handler).drawn_from(smooth_field),
                      field_on(dof_handler));
  Field at;
  Field direction;
  solve(Functions::ConstantFunction<2>(1), at);
  solve(Functions::ConstantFunction<2>(0.1), direction);
  const LinearOperator<Field> jacobian = fast.jacobian(at);
  Field forward;
  jacobian.vmult(forward, direction);
  EXPECT_LT(relative_gap(forward, doubled(direction)), 1e-3);
  Field weights(forward.size());
  for (std::size_t i = 0; i < weights.size(); ++i)
    weights[i] = std::sin(static_cast<double>(i * i));
  Field backward;
  jacobian.Tvmult(backward, weights);
  EXPECT_NEAR(backward * direction, forward * weights, 1e-11);
  EXPECT_EQ(fast.members(at).size(), 3);
  EXPECT_LT(relative_gap(fast.members(at)[2], doubled(at)), 1e-3);
}

} // namespace
} // namespace UQDeepONet
