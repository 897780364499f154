#pragma once

#include <uqdeeponet/tests/support/in_folder.h>

#include <nlohmann/json.hpp>

#include <format>

namespace UQDeepONet {

/// Runs the program as a user does, on burgers.prm and squares.prm, two small problems.
class WithProgram : public InFolder {
protected:
  static inline const std::string small_settings = R"(
subsection Samples
  set Training = 200
  set Calibration = 300
  set Test = 200
end
subsection Surrogate
  set Ensemble size = 2
  set Width = 24
  set Depth = 3
  set Batch size = 32
  set Iterations = 600
end
)";

  WithProgram() {
    write_text("burgers.prm", small_settings + R"(
subsection Solver
  set Name = burgers
  subsection burgers
    set Viscosity = 0.05
    set Sensors = 33
    set Output points = 33
    set Output times = 11
  end
end
subsection Inputs
  set Name = periodic-field
end
)");
    write_text("squares.prm", small_settings + "set Additional shared libraries = " USER_SOLVER R"(
subsection Solver
  set Name = squares
end
subsection Inputs
  set Name = gaussian-process
  subsection gaussian-process
    set Correlation length = 1
  end
end
)");
  }

  bool program(const std::string &arguments, unsigned n_ranks = 0) {
    return command("uqdeeponet", arguments, n_ranks);
  }

  /// Runs one of the build's programs. Returns whether it succeeded, and leaves what it printed in
  /// `printed`.
  bool command(const std::string &name, const std::string &arguments, unsigned n_ranks = 0) {
    const std::string launcher =
        n_ranks == 0
            ? ""
            : std::format("{}{}",
                          "env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
                          "OMPI_MCA_rmaps_base_oversubscribe=1 "
                          "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe '" MPIEXEC "' -n ",
                          n_ranks);
    const int status =
        shell(std::format("timeout 200 {}{}{}' {}", launcher, " '" PROGRAMS "/", name, arguments));
    // A crash or a hang is no way to fail.
    EXPECT_THAT(status, testing::AnyOf(0, 1)) << printed;
    return status == 0;
  }

  /// Returns the exit status. In the script, "$program" is the program.
  int shell(const std::string &script) {
    // NOLINTNEXTLINE(bugprone-command-processor): the tests use the program as a shell user does.
    const int status = std::system(
        std::format("{}{}\n}} >printed.txt 2>&1", "program='" PROGRAMS "/uqdeeponet'; { ", script)
            .c_str());
    printed = bytes_of("printed.txt");
    return WEXITSTATUS(status);
  }

  void expect_failure(const std::string &arguments, const std::string &words,
                      unsigned n_ranks = 0) {
    EXPECT_FALSE(program(arguments, n_ranks)) << arguments;
    EXPECT_THAT(printed, testing::HasSubstr(words));
    EXPECT_THAT(printed, testing::Not(testing::HasSubstr("Stacktrace")));
  }

  static nlohmann::json summary(const std::string &directory = "output") {
    return nlohmann::json::parse(bytes_of(directory + "/summary.json"));
  }

  std::string printed;
};

} // namespace UQDeepONet
