// Runs under mpirun, in an empty working directory that all ranks share.

#include <uqdeeponet/tests/fields/fixture.h>

#include <deal.II/distributed/tria.h>

#include <deal.II/lac/la_parallel_vector.h>
#include <deal.II/lac/petsc_vector.h>
#include <deal.II/lac/trilinos_vector.h>

namespace UQDeepONet {
namespace {

using namespace dealii;

class SharedSolve : public testing::Test {
protected:
  SharedSolve() {
    settings.output_directory = testing::UnitTest::GetInstance()->current_test_info()->name();
    GridGenerator::hyper_cube(triangulation);
    triangulation.refine_global(3);
    refine_near({0.5, 0.5});
  }

  void refine_near(const Point<2> &centre) {
    for (const auto &cell : triangulation.active_cell_iterators())
      if (cell->is_locally_owned() && cell->center().distance(centre) < 0.2)
        cell->set_refine_flag();
    triangulation.execute_coarsening_and_refinement();
    dof_handler.distribute_dofs(element);
    relevant = DoFTools::extract_locally_relevant_dofs(dof_handler);
    constraints.clear();
#if DEAL_II_VERSION_GTE(9, 6, 0)
    constraints.reinit(dof_handler.locally_owned_dofs(), relevant);
#else
    constraints.reinit(relevant);
#endif
    DoFTools::make_hanging_node_constraints(dof_handler, constraints);
    constraints.close();
  }

  template <class Vector>
  Vector owned_vector() const {
    return Vector(dof_handler.locally_owned_dofs(), MPI_COMM_WORLD);
  }

  template <class Vector>
  Vector interpolated(const Function<2> &f) const {
    auto u = owned_vector<Vector>();
    for (const auto &[index, point] : support_points())
      if (dof_handler.locally_owned_dofs().is_element(index))
        u(index) = f.value(point);
    u.compress(VectorOperation::insert);
    constraints.distribute(u);
    return u;
  }

  std::map<types::global_dof_index, Point<2>> support_points() const {
    std::map<types::global_dof_index, Point<2>> points;
    for (const auto &cell : dof_handler.active_cell_iterators())
      for (unsigned v = 0; v < 4 && cell->is_locally_owned(); ++v)
        points[cell->vertex_dof_index(v, 0)] = cell->vertex(v);
    return points;
  }

  /// u = 2 a + the integral of the cell values, into a vector with ghost entries.
  template <class Vector>
  void check_vector_type() {
    std::size_t n_solves = 0;
    const auto solve = [&](const Vector &a, const Field &cells, Vector &u) {
      ++n_solves;
      double sum = 0;
      for (const auto &cell : triangulation.active_cell_iterators())
        sum += cell->is_locally_owned() ? cells[cell->active_cell_index()] * cell->measure() : 0;
      auto result = owned_vector<Vector>();
      result.add(2, a);
      result.add(Utilities::MPI::sum(sum, MPI_COMM_WORLD));
      u = result;
    };
    settings.n_training = 120;
    const Operator fast(
        solve, settings, field_on(dof_handler, constraints).drawn_from(smooth_field),
        cell_values_on(triangulation).drawn_from(smooth_field), field_on(dof_handler, constraints));

    const auto share_accepted = [&](std::size_t first, std::size_t count) {
      Vector u(dof_handler.locally_owned_dofs(), relevant, MPI_COMM_WORLD);
      if constexpr (std::is_same_v<Vector, LinearAlgebra::distributed::Vector<double>>)
        u.update_ghost_values();
      Field cells(triangulation.n_active_cells());
      double n_accepted = 0;
      for (std::size_t i = first; i < first + count; ++i) {
        const auto a = interpolated<Vector>(fresh_function<2>(i));
        // In every fifth call the last rank alone sees something strange.
        const bool is_strange = i % 5 == 4;
        cells = is_strange && Utilities::MPI::this_mpi_process(MPI_COMM_WORLD) + 1 ==
                                  Utilities::MPI::n_mpi_processes(MPI_COMM_WORLD)
                    ? 7
                    : 1;
        const bool used = fast.ask(a, cells, u).used_surrogate;
        EXPECT_FALSE(is_strange && used);
        EXPECT_EQ(Utilities::MPI::min(n_solves, MPI_COMM_WORLD), n_solves);
        Vector truth = u;
        solve(a, cells, truth);
        for (const auto index : relevant)
          EXPECT_NEAR(std::as_const(u)(index), std::as_const(truth)(index), used ? 0.03 : 0);
        n_accepted += used ? 1 : 0;
      }
      return n_accepted / static_cast<double>(count);
    };
    EXPECT_GT(share_accepted(0, 20), 0.5);
    refine_near({0, 0});
    EXPECT_EQ(share_accepted(20, 4), 0);
  }

  OperatorSettings settings = quick_settings();
  parallel::distributed::Triangulation<2> triangulation{MPI_COMM_WORLD};
  FE_Q<2> element{1};
  DoFHandler<2> dof_handler{triangulation};
  IndexSet relevant;
  AffineConstraints<double> constraints;
};

TEST_F(SharedSolve, Native) {
  check_vector_type<LinearAlgebra::distributed::Vector<double>>();
}

#ifdef DEAL_II_WITH_PETSC
TEST_F(SharedSolve, Petsc) {
  check_vector_type<PETScWrappers::MPI::Vector>();
}
#endif

#ifdef DEAL_II_WITH_TRILINOS
TEST_F(SharedSolve, Trilinos) {
  check_vector_type<TrilinosWrappers::MPI::Vector>();
}
#endif

TEST_F(SharedSolve, ARefinedMeshIsCalibratedAndAFunctionIsAskedOnlyInOwnCells) {
  using Vector = LinearAlgebra::distributed::Vector<double>;
  const Operator fast([&](const Function<2> &f) { return interpolated<Vector>(f); }, settings,
                      function_on(triangulation).with_points(40).drawn_from(smooth_field),
                      field_on(dof_handler));
  fast(fresh_function<2>(0));
  refine_near({0, 0});
  int n_accepted = 0;
  for (std::size_t i = 1; i < 100; ++i) {
    Vector u;
    n_accepted += fast.ask(fresh_function<2>(i), u).used_surrogate ? 1 : 0;
    EXPECT_LT(relative_gap(u, interpolated<Vector>(fresh_function<2>(i))), 0.01);
  }
  EXPECT_GT(n_accepted, 25);

  fast.pinned(Mode::surrogate)(ScalarFunctionFromFunctionObject<2>([&](const Point<2> &p) {
    bool is_own = false;
    for (const auto &cell : triangulation.active_cell_iterators())
      is_own = is_own || (cell->is_locally_owned() && cell->bounding_box().point_inside(p));
    EXPECT_TRUE(is_own);
    return 1.;
  }));
}

TEST_F(SharedSolve, AnErrorOnTheRootReachesAllRanks) {
  settings.output_directory = "/dev/null/below";
  const Operator fast([](double x) { return x; }, settings, scalar(0, 1),
                      numbers(1, 1, MPI_COMM_WORLD));
  EXPECT_ERROR(fast(0.5), "Cannot create");
}

TEST_F(SharedSolve, RanksThatCallOnTheirOwnNeverWaitForEachOthersCallsAndTrainOnce) {
  unsigned n_solves = 0;
  const unsigned rank = Utilities::MPI::this_mpi_process(MPI_COMM_WORLD);
  {
    const Operator fast([&](double x) { return ++n_solves, 1 + x; }, settings, scalar(0, 1),
                        scalar());
    for (unsigned i = 0; i < 3 + 5 * rank; ++i)
      EXPECT_NEAR(fast(i % 2 == 0 ? 0.4 : 10 + i), i % 2 == 0 ? 1.4 : 11 + i, 1e-3);
  }
  EXPECT_LT(Utilities::MPI::sum(n_solves, MPI_COMM_WORLD), 145 + 20);
}

} // namespace
} // namespace UQDeepONet

int main(int argc, char **argv) {
  const dealii::Utilities::MPI::MPI_InitFinalize session(argc, argv, 1);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
