#pragma once

#include <uqdeeponet/plugin/parameters/problem.h>

#include <iosfwd>

namespace UQDeepONet {

/// What drives an Operator. Fill it in directly, or from a subsection of your parameter file.
struct OperatorSettings : Settings {
  OperatorSettings() { output_directory = "surrogate"; }

  /// Whether several threads may be inside the solver at once. Otherwise they take turns.
  bool thread_safe = false;

  /// Hears of training and of what happens to the gate. Null is silence.
  std::ostream *log = nullptr;

  /// What decides the solver's answers besides its arguments and meshes, by name. Samples and
  /// models that were made with other values are not used.
  std::map<std::string, std::string> depends_on;

  /// The same for a number that may change while the program runs. It is read at every call, and
  /// while it differs from its value at the first one, the solver answers.
  void watch(const std::string &name, const double &value) { watched[name] = &value; }
  void watch(const std::string &name, const double &&value) = delete;
  std::map<std::string, const double *> watched;

  /// In a subsection such as "Surrogate model" or "A/B", with the present values as defaults.
  void declare_parameters(dealii::ParameterHandler &prm,
                          const std::string &section = "Surrogate model") const;

  /// Also fills `depends_on` from the handler's other entries, as "Depends on" says.
  void parse_parameters(dealii::ParameterHandler &prm,
                        const std::string &section = "Surrogate model");

  /// A problem with these settings, and as yet no layout. Throws if a value is out of range.
  Problem problem() const;
};

} // namespace UQDeepONet
