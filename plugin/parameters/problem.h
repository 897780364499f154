#pragma once

#include <uqdeeponet/plugin/data/data_files.h>
#include <uqdeeponet/plugin/parameters/fingerprint.h>
#include <uqdeeponet/plugin/parameters/settings.h>
#include <uqdeeponet/plugin/samples/sample_source.h>

#include <filesystem>

namespace dealii {
class ParameterHandler;
}

namespace UQDeepONet {

/// All that a parameter file describes.
struct Problem {
  Settings settings;
  /// Without a solver it is empty until the data or a model have been read.
  Layout layout;
  /// Null unless it is a registered one.
  std::shared_ptr<const Solver> solver;
  /// Whether anything answers what the gate refuses.
  bool has_solver = true;
  /// Null if no distribution of the inputs is known.
  std::shared_ptr<const SampleSource> source;

  DataFiles data_files;
  /// Their samples, by SampleSet, once with_data() has read them. They take the place of the
  /// source's.
  std::shared_ptr<const std::array<SolvedSet, 3>> data;

  /// Every value, but for the subsections of solvers and distributions that are not chosen.
  Fingerprint parameters;
  /// The same as a parameter file.
  std::string parameter_text;

  /// What decides the answer to an input.
  Fingerprint physics() const { return parameters.only({"Solver"}); }

  /// What decides the samples.
  Fingerprint sampling() const { return parameters.only({"Solver", "Inputs", "Random seed"}); }

  /// What a model and its stored errors mean.
  static Fingerprint meaning_of(const Fingerprint &all) {
    return all.only({"Solver", "Gate/Error floor", "Gate/Errors relative to"});
  }
  Fingerprint meaning() const { return meaning_of(parameters); }

  std::filesystem::path output_directory() const { return settings.output_directory; }
  std::filesystem::path model_path() const { return output_directory() / "model.nc"; }
};

/// Each override is "Subsection/Entry=value".
Problem read_problem(const std::filesystem::path &parameter_file,
                     const std::vector<std::string> &overrides = {});

/// Declares the entries of a parameter file, but for the libraries, below a subsection of your own
/// handler, such as "Forward model" or "A/B". Call these two from its top level.
void declare_problem(dealii::ParameterHandler &prm, const std::string &section);
Problem parse_problem(dealii::ParameterHandler &prm, const std::string &section);

/// A parameter file with every entry, its default and its description.
std::string parameter_reference();

} // namespace UQDeepONet
