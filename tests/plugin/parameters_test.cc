#include <uqdeeponet/plugin/parameters/problem.h>
#include <uqdeeponet/tests/support/in_folder.h>

#include <boost/algorithm/string/replace.hpp>

namespace UQDeepONet {
namespace {

using Parameters = InFolder;
const std::string examples = SOURCE_DIRECTORY "/examples/";
const std::string burgers = examples + "burgers.prm";

TEST_F(Parameters, ExamplesHaveTheirDocumentedShapes) {
  const auto shapes = [](const std::string &name) {
    const Problem problem = read_problem(examples + name + ".prm");
    std::vector<std::size_t> sizes = problem.layout.output_points.shape();
    sizes.insert(sizes.begin(), problem.layout.n_inputs());
    return sizes;
  };
  EXPECT_THAT(shapes("antiderivative"), testing::ElementsAre(100, 100));
  EXPECT_THAT(shapes("reaction-diffusion"), testing::ElementsAre(100, 100, 100));
  EXPECT_THAT(shapes("burgers"), testing::ElementsAre(101, 101, 101));
  EXPECT_THAT(shapes("burgers-rough"), testing::ElementsAre(101, 101, 101));
}

TEST_F(Parameters, OverridesReachTheSettingsAndSurviveSaving) {
  const Problem problem =
      read_problem(burgers, {"Gate/Tolerance=0.123456789012", " Surrogate / Recipe = paper",
                             "Samples/Training=1e4", "Surrogate/Use symmetries=false",
                             "Output directory=run 1", "Random seed=4000000000"});
  EXPECT_EQ(problem.settings.gate.promise.tolerance, 0.123456789012);
  EXPECT_EQ(problem.settings.surrogate.recipe, Recipe::paper);
  EXPECT_EQ(problem.settings.n_training, 10000);
  EXPECT_EQ(problem.settings.surrogate.use_symmetries, false);
  EXPECT_EQ(problem.settings.surrogate.seed, 4000000000);
  EXPECT_FALSE(problem.settings.surrogate.iterations);
  write_text("saved.prm", problem.parameter_text);
  EXPECT_EQ(read_problem("saved.prm").parameters.values, problem.parameters.values);
}

TEST_F(Parameters, FingerprintSeesPhysicsAndNotSpellingOrOtherSolvers) {
  const Fingerprint physics = read_problem(burgers).physics();
  const auto difference = [&](const std::string &change) {
    return physics.difference_from(read_problem(burgers, {change}).physics());
  };
  EXPECT_FALSE(difference("Solver/burgers/Viscosity=1.0e-2"));
  EXPECT_FALSE(difference("Solver/antiderivative/Points=7"));
  EXPECT_EQ(difference("Solver/burgers/Viscosity=0.02"),
            "Solver/burgers/Viscosity was '0.01' and is now '0.02'");
}

TEST_F(Parameters, FilesAsEditorsSaveThemReadTheSame) {
  std::string windows;
  std::string utf16 = "\xFF\xFE";
  for (const char c : bytes_of(burgers)) {
    windows += c == '\n' ? " \r\n" : c == ' ' ? "\t" : std::string(1, c);
    utf16 += {c == '\n' ? '\r' : c, '\0'};
  }
  for (const std::string &content : {"\xEF\xBB\xBF" + windows, utf16}) {
    write_text("variant.prm", content);
    EXPECT_EQ(read_problem("variant.prm").parameters.values,
              read_problem(burgers).parameters.values);
  }
}

TEST_F(Parameters, MistakesAreNamed) {
  write_text("typo.prm", "subsection Gate\n  set Tolerence = 0.1\nend\n");
  EXPECT_ERROR(read_problem("typo.prm"), "Tolerence");
  EXPECT_ERROR(read_problem("typo.prm"), "Line <2>");
  write_text("empty.prm", "");
  EXPECT_ERROR(read_problem("empty.prm"), "names no solver");
  for (const auto &mistake : std::vector<std::pair<std::string, std::string>>{
           {"Gate/Tolerance=0", "above 0"},
           {"Gate/Risk=0,02", "0,02"},
           {"Gate/Confidence=1", "below 1"},
           {"Gate/Mode=fast", "gated"},
           {"Samples/Training=10.5", "whole number"},
           {"Gates/Risk=0.1", "no subsection 'Gates'"},
           {"Gate/Risc=0.1", "Risc"},
           {"Gate/Risk", "Entry=value"},
           {"Output directory=run #1", "cannot hold"},
           {"Solver/Name=euler", "burgers"},
           {"Additional shared libraries=absent.so", "absent.so"}})
    EXPECT_ERROR(read_problem(burgers, {mistake.first}), mistake.second);
}

TEST_F(Parameters, TheReferenceInTheDocsIsCurrent) {
  // deal.II 9.4 prints a space after the = of an empty value, and 9.8 does not.
  const auto trim_lines = [](const std::string &text) {
    return boost::replace_all_copy(text, " \n", "\n");
  };
  EXPECT_EQ(trim_lines(parameter_reference()),
            trim_lines(bytes_of(SOURCE_DIRECTORY "/docs/parameters.prm")))
      << "Run: build/bin/uqdeeponet parameters > docs/parameters.prm";
}

} // namespace
} // namespace UQDeepONet
