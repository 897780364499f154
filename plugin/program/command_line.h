#pragma once

#include <string>
#include <vector>

namespace UQDeepONet {

struct CommandLine {
  /// Throws if the arguments do not fit the command.
  CommandLine(int argc, const char *const *argv);

  /// "help" and "version" too.
  std::string command;
  std::string file;
  std::string input;
  std::string output;
  std::vector<std::string> overrides;
};

extern const char *const usage;

} // namespace UQDeepONet
