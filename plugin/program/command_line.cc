#include <uqdeeponet/plugin/program/command_line.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <boost/program_options.hpp>

namespace UQDeepONet {

const char *const usage =
    R"(Trains a surrogate for a solver, and answers with it where it can keep a tolerance.

  uqdeeponet run FILE.prm                                solve samples, train, calibrate and test
  uqdeeponet query FILE.prm --input U.npy --output R.nc  answer with the model of an earlier run
  uqdeeponet solve FILE.prm --input U.npy --output R.nc  answer with the full solver
  uqdeeponet retrain FILE.prm                            learn from the solves of earlier queries
  uqdeeponet inspect MODEL.nc                            describe a model
  uqdeeponet parameters                                  list every parameter and its default
  uqdeeponet --help | --version

  --set "Gate/Tolerance=0.005"   override a parameter of FILE.prm; repeatable
)";

CommandLine::CommandLine(int argc, const char *const *argv) {
  namespace options = boost::program_options;
  std::vector<std::string> words;
  options::options_description known;
  known.add_options()("help,h", "")("version", "")("input", options::value(&input))(
      "output", options::value(&output))("set", options::value(&overrides))("word",
                                                                            options::value(&words));
  options::variables_map given;
  options::store(options::command_line_parser(argc, argv)
                     .options(known)
                     .positional(options::positional_options_description().add("word", -1))
                     .run(),
                 given);
  options::notify(given);
  for (const char *flag : {"help", "version"})
    if (given.contains(flag)) {
      command = flag;
      return;
    }

  UQDEEPONET_REQUIRE(!words.empty(), "No command was given. See 'uqdeeponet --help'.");
  command = words[0];
  const bool answers = command == "solve" || command == "query";
  const bool has_parameters = answers || command == "run" || command == "retrain";
  UQDEEPONET_REQUIRE(has_parameters || command == "inspect" || command == "parameters",
                     "There is no command '{}'. See 'uqdeeponet --help'.", command);
  const std::size_t n_files = command == "parameters" ? 0 : 1;
  UQDEEPONET_REQUIRE(words.size() == 1 + n_files, "'{}' takes {} file, but got {}.", command,
                     n_files == 1 ? "one" : "no", words.size() - 1);
  file = n_files == 1 ? words[1] : "";
  UQDEEPONET_REQUIRE(answers ? !input.empty() && !output.empty() : input.empty() && output.empty(),
                     "'{}{}", command,
                     answers ? "' needs --input and --output." : "' takes no --input or --output.");
  UQDEEPONET_REQUIRE(has_parameters || overrides.empty(), "'{}' takes no --set.", command);
}

} // namespace UQDeepONet
