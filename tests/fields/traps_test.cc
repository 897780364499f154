// The ways in which a surrogate inside a deal.II program could be silently wrong.

#include <uqdeeponet/tests/fields/fixture.h>

#include <deal.II/base/parameter_handler.h>
#include <deal.II/base/work_stream.h>
#include <deal.II/dofs/dof_renumbering.h>
#include <deal.II/grid/grid_tools.h>

#include <cfenv>
#include <thread>

namespace UQDeepONet {
namespace {

using namespace dealii;
using testing::HasSubstr;
using Traps = OnSquare;

TEST_F(Traps, TrainsAtTheFirstCallAndLoadsLaterInSilence) {
  testing::internal::CaptureStdout();
  const std::function<void(const Function<2> &, Field &)> as_function = make();
  EXPECT_EQ(n_solves, 0);
  Field u;
  as_function(fresh_function<2>(0), u);
  EXPECT_GE(n_solves, 145);
  n_solves = 0;
  EXPECT_GT(share_accepted(make()), 0.7);
  EXPECT_LT(n_solves, 40);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
}

TEST_F(Traps, RenumberingKeepsTheGateOpenAndTheAnswersRight) {
  const FieldOperator fast = make();
  share_accepted(fast, 1);
  DoFRenumbering::random(dof_handler);
  EXPECT_GT(share_accepted(fast), 0.7);
  n_solves = 0;
  EXPECT_GT(share_accepted(make()), 0.7);
  EXPECT_LT(n_solves, 40);
}

TEST_F(Traps, AMovedVertexOrARefinementIsCalibratedAnewFromTheNextCalls) {
  const FieldOperator fast = make();
  share_accepted(fast, 1);
  triangulation.begin_active()->vertex(3) += Point<2>(0.1, 0.05);
  EXPECT_EQ(share_accepted(fast), 0);
  EXPECT_EQ(fast.counters().count(Reason::new_mesh), 30);
  share_accepted(fast, 40);
  EXPECT_GT(share_accepted(fast), 0.7);

  refine_near({0.5, 0.5});
  EXPECT_EQ(share_accepted(fast), 0);
  share_accepted(fast, 40);
  EXPECT_GT(share_accepted(fast), 0.7);
  Field u;
  ASSERT_TRUE(fast.pinned(Mode::surrogate).ask(fresh_function<2>(0), u).used_surrogate);
  Field constrained = u;
  constraints.distribute(constrained);
  EXPECT_GT(constraints.n_constraints(), 0);
  EXPECT_LT(relative_gap(u, constrained), 1e-15);
}

TEST_F(Traps, InterpolationErrorCountsAgainstTheTolerance) {
  settings.learning.retrain_after = 0;
  // Zero at the nodes of the first mesh.
  const auto rippled = [&](const Function<2> &f, Field &u) {
    solve(ScalarFunctionFromFunctionObject<2>(
              [&](const Point<2> &p) { return f.value(p) + 0.1 * std::sin(8 * pi * p[0]); }),
          u);
  };
  const Operator fast(rippled, settings,
                      function_on(triangulation).with_points(40).drawn_from(smooth_field),
                      field_on(dof_handler));
  Field u;
  fast(fresh_function<2>(0), u);
  triangulation.refine_global();
  distribute();
  for (std::size_t i = 0; i < 90; ++i)
    EXPECT_FALSE(fast.ask(fresh_function<2>(i), u).used_surrogate);
  EXPECT_GT(fast.counters().count(Reason::not_certified), 0);
}

TEST_F(Traps, ASolverMayMakeAndAdaptItsOwnMeshInEveryCall) {
  dof_handler.clear();
  const auto adaptive = [&](const Function<2> &f, Field &u) {
    dof_handler.clear();
    triangulation.clear();
    GridGenerator::hyper_cube(triangulation);
    triangulation.refine_global(2);
    refine_near({std::fmod(100 * f.value({}), 1), 0.5});
    solve(f, u);
  };
  const Operator fast(adaptive, settings,
                      function_on(triangulation).with_points(40).drawn_from(smooth_field),
                      field_on(dof_handler, constraints));
  Field u;
  EXPECT_EQ(fast.ask(fresh_function<2>(100), u).reason, Reason::no_model);
  EXPECT_GT(share_accepted(fast), 0.6);
}

TEST_F(Traps, APointOutsideTheMeshIsNamedAndNeverReadAsZero) {
  const Operator misplaced([this](const Function<2> &f, Field &u) { solve(f, u); }, settings,
                           function_on(triangulation),
                           field_on(dof_handler).at(std::vector<Point<2>>{{0.5, 0.5}, {1.5, 0.5}}));
  Field u;
  EXPECT_ERROR(misplaced(fresh_function<2>(0), u), "(1.5 0.5) for result lies outside");
  const FieldOperator fast = make();
  share_accepted(fast, 1);
  GridTools::scale(0.5, triangulation);
  EXPECT_EQ(share_accepted(fast), 0);
  EXPECT_THAT(fast.counters().notice, HasSubstr("outside the mesh"));
}

TEST_F(Traps, WhatHidesBetweenTheSensorsIsRefused) {
  const FieldOperator fast = make();
  share_accepted(fast, 1);
  const ScatteredPoints sensors(
      read_model("surrogate/model.nc").model.layout.inputs[0].sensors.coordinates());
  Field u;
  std::size_t accepted = 0;
  while (accepted < 10 && !fast.ask(fresh_function<2>(accepted), u).used_surrogate)
    ++accepted;
  const auto plain = fresh_function<2>(accepted);
  const auto reason = [&](double hidden) {
    return fast
        .ask(ScalarFunctionFromFunctionObject<2>([&](const Point<2> &p) {
               return plain.value(p) + (sensors.find(coordinates_of(p)) ? 0 : hidden);
             }),
             u)
        .reason;
  };
  EXPECT_EQ(reason(0), Reason::accepted);
  EXPECT_EQ(reason(0.003), Reason::between_sensors);
  EXPECT_EQ(reason(std::numeric_limits<double>::infinity()), Reason::not_finite);
}

TEST_F(Traps, AChangedHiddenInputOrSolverNeverMeetsTheOldModel) {
  settings.watch("Gain", gain);
  const FieldOperator fast = make();
  share_accepted(fast, 1);
  gain = 2;
  EXPECT_EQ(share_accepted(fast), 0);
  EXPECT_THAT(fast.counters().notice, HasSubstr("Gain is no longer 1"));
  EXPECT_GT(share_accepted(make()), 0.7);

  // With audits on, even a change that nobody declared is found before the first answer.
  settings.watched.clear();
  settings.gate.audit_rate = 1e-6;
  for (const double value : {3., 4., 3.}) {
    gain = value;
    n_solves = 0;
    EXPECT_GT(share_accepted(make(), 60), 0.6);
  }
  EXPECT_LT(n_solves, 100);
}

TEST_F(Traps, ParametersKeepTheirDigitsRefuseTyposAndFingerprintTheUsersOwn) {
  const auto parsed = [&](const std::string &content) {
    ParameterHandler prm;
    prm.declare_entry("Time step", "0.1");
    prm.declare_entry("Plot", "a");
    OperatorSettings given = settings;
    given.gate.promise.tolerance = 0.0123456789;
    given.declare_parameters(prm, "Fast/Heat");
    prm.parse_input_from_string(content);
    given.parse_parameters(prm, "Fast/Heat");
    return given;
  };
  const auto inside = [](const std::string &line) {
    return "subsection Fast\nsubsection Heat\n" + line + "\nend\nend\n";
  };
  EXPECT_EQ(parsed("").gate.promise.tolerance, 0.0123456789);
  EXPECT_THAT(parsed("set Time step = 2e-1").depends_on,
              testing::ElementsAre(testing::Pair("Plot", "a"), testing::Pair("Time step", "0.2")));
  EXPECT_EQ(parsed(inside("set Depends on = Time step")).depends_on.size(), 1);
  EXPECT_ERROR(parsed(inside("set Depends on = Timestep")), "no entry or subsection 'Timestep'");
  EXPECT_THROW(parsed(inside("set Random sede = 3")), ExceptionBase);
  settings.gate.promise.risk = 2;
  EXPECT_ERROR(make(), "Risk is 2");
}

TEST_F(Traps, SolverModeIsThePlainSolverAndLeavesNoTrace) {
  settings.gate.mode = Mode::solver;
  EXPECT_EQ(share_accepted(make()), 0);
  EXPECT_EQ(n_solves, 60);
  EXPECT_TRUE(std::filesystem::is_empty("."));
}

TEST_F(Traps, WorkStreamThreadsShareOneOperatorFromItsFirstCall) {
  const auto in_parallel = [](int count, const std::function<void(int)> &work) {
    WorkStream::run(
        0, count, [&](const int &i, int &, int &) { work(i); }, [](const int &) {}, 0, 0, 8, 1);
  };
  // A solver with a WorkStream of its own, whose threads could take up the caller's tasks.
  const Operator fast(
      [&](const Function<2> &f, Field &u) {
        in_parallel(4, [](int) { std::this_thread::sleep_for(std::chrono::microseconds(200)); });
        solve(f, u);
      },
      settings, function_on(triangulation).with_points(40).drawn_from(smooth_field),
      field_on(dof_handler));
  std::vector<Field> results(200);
  in_parallel(200, [&](int i) {
    if (i % 4 == 0)
      fast(Functions::ConstantFunction<2>(9), results[i]);
    else
      fast(fresh_function<2>(i), results[i]);
  });
  Field truth;
  for (int i = 1; i < 200; i += 4) {
    solve(fresh_function<2>(i), truth);
    EXPECT_LT(relative_gap(results[i], truth), 0.01);
  }
  EXPECT_EQ(fast.counters().n_queries(), 200);
  EXPECT_GT(fast.counters().n_accepted(), 100);
}

TEST_F(Traps, AProgramThatTrapsInvalidArithmeticKeepsItsTrapsAndItsRandomStream) {
  // NOLINTBEGIN(bugprone-random-generator-seed): the test compares two runs of one sequence.
  std::srand(1);
  const int first = std::rand();
  std::srand(1);
  // NOLINTEND(bugprone-random-generator-seed)
  feenableexcept(FE_INVALID | FE_DIVBYZERO);
  const double share = share_accepted(make());
  EXPECT_EQ(fedisableexcept(FE_ALL_EXCEPT), FE_INVALID | FE_DIVBYZERO);
  EXPECT_GT(share, 0.7);
  EXPECT_EQ(std::rand(), first);
}

} // namespace
} // namespace UQDeepONet
