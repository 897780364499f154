#include <uqdeeponet/plugin/pipeline/open_operator.h>
#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/tests/support/program.h>

#include <deal.II/base/parameter_handler.h>

#include <set>

namespace UQDeepONet {
namespace {

using Registry = WithProgram;

Matrix<double> draws_of(const std::vector<std::string> &overrides, SampleSet set, std::size_t n) {
  const Problem problem = read_problem("squares.prm", overrides);
  Matrix<double> inputs(n, 8);
  for (std::size_t i = 0; i < n; ++i)
    problem.source->draw({1, set, i}, inputs.row(i));
  return inputs;
}

TEST_F(Registry, AParameterAloneSwitchesANamedOperatorBetweenSolverAndSurrogate) {
  const std::vector<double> input(8, 0.5);
  std::vector<double> exact(16);
  std::vector<double> output(16);
  const std::string file = bytes_of("squares.prm");
  write_text("plain.prm", file + "subsection Gate\n set Mode = solver\nend\n");
  EXPECT_FALSE((*open_operator("squares", "plain.prm"))(input, exact).used_surrogate);
  EXPECT_FALSE(std::filesystem::exists("output"));
  EXPECT_TRUE((*open_operator("squares", "squares.prm"))(input, output).used_surrogate);
  EXPECT_LT(distance(output, exact), 0.01 * norm(exact));
  EXPECT_ERROR(open_operator("cubes", "squares.prm"), "squares");
}

TEST_F(Registry, AProblemCanLiveInTheUsersOwnHandler) {
  dealii::ParameterHandler prm;
  prm.declare_entry("Mine", "1");
  declare_problem(prm, "Models/Forward");
  prm.parse_input_from_string("subsection Models\nsubsection Forward\n" + bytes_of("burgers.prm") +
                              "end\nend\n");
  Problem in_file = read_problem("burgers.prm");
  in_file.parameters.values.erase("Additional shared libraries");
  EXPECT_EQ(parse_problem(prm, "Models/Forward").parameters.values, in_file.parameters.values);
}

TEST_F(Registry, DistributionsAreChosenByName) {
  const std::vector<std::string> box = {"Inputs/Name=box", "Inputs/box/Lower bounds=2",
                                        "Inputs/box/Upper bounds=3, 3, 3, 3, 3, 3, 3, 4"};
  const Matrix<double> training = draws_of(box, SampleSet::training, 64);
  const Matrix<double> calibration = draws_of(box, SampleSet::calibration, 64);
  const auto filled_slots = [](const Matrix<double> &inputs) {
    std::set<int> slots;
    for (std::size_t i = 0; i < inputs.n_rows(); ++i)
      slots.insert(static_cast<int>(32 * (inputs(i, 7) - 2)));
    return slots.size();
  };
  EXPECT_EQ(filled_slots(training), 64);
  EXPECT_LT(filled_slots(calibration), 55);
  EXPECT_ERROR(draws_of({"Inputs/Name=box", "Inputs/box/Lower bounds=0, 0"}, SampleSet::test, 1),
               "one for each");

  const Matrix<double> positive =
      draws_of({"Inputs/Name=gaussian-field", "Inputs/gaussian-field/Log-normal=true",
                "Inputs/gaussian-field/Covariance=matern"},
               SampleSet::test, 20);
  EXPECT_GT(*std::min_element(positive.data(), positive.data() + positive.size()), 0);
  const Matrix<double> level = draws_of({"Inputs/Name=level"}, SampleSet::test, 2);
  EXPECT_EQ(level(0, 0), level(0, 7));
  EXPECT_NE(level(0, 0), level(1, 0));
}

TEST_F(Registry, AFileThatASolverReadsIsFoundBesideTheParametersAndCountsByContent) {
  std::filesystem::create_directory("case");
  write_text("case/a.prm",
             bytes_of("squares.prm") +
                 "subsection Solver\nsubsection squares\nset Table = t.txt\nend\nend\n");
  EXPECT_ERROR(read_problem("case/a.prm"), "case/t.txt");
  write_text("case/t.txt", "1");
  const Fingerprint first = read_problem("case/a.prm").physics();
  std::filesystem::rename("case", "moved");
  EXPECT_FALSE(first.difference_from(read_problem("moved/a.prm").physics()));
  write_text("moved/t.txt", "2");
  EXPECT_TRUE(first.difference_from(read_problem("moved/a.prm").physics()));
}

TEST_F(Registry, RefusesWhatIsNoLibraryOrOneOfTheOtherFlavour) {
  expect_failure("run squares.prm --set 'Additional shared libraries=burgers.prm'",
                 "not a shared library");
#ifdef OTHER_FLAVOUR
  expect_failure("run squares.prm --set 'Additional shared libraries=" OTHER_FLAVOUR "'",
                 "CMAKE_BUILD_TYPE");
#endif
}

} // namespace
} // namespace UQDeepONet
