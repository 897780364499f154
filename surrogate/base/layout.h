#pragma once

#include <uqdeeponet/surrogate/base/points.h>

namespace UQDeepONet {

/// One input function. Sensors without axes make it a single number.
struct InputFunction {
  std::string name;
  Points sensors;
  /// Whether the values are separate quantities, each with a scale of its own.
  bool unrelated = false;

  bool operator==(const InputFunction &other) const {
    return name == other.name && sensors == other.sensors && unrelated == other.unrelated;
  }
};

/// What a solver declares about one evenly spaced axis that its inputs and outputs share.
struct Symmetry {
  std::size_t input_axis = 0;
  std::size_t output_axis = 0;

  /// Cells in one period, if shifting the input shifts the output; otherwise 0. An axis has that
  /// many points, or one more that repeats the first. Output cells are a multiple of input cells.
  std::size_t n_input_cells = 0;
  std::size_t n_output_cells = 0;

  /// If mirroring the input mirrors the output: the sign that each input function and each output
  /// component takes. Otherwise empty.
  std::vector<double> input_signs;
  std::vector<double> output_signs;

  bool periodic() const { return n_input_cells > 0; }
  bool mirrors() const { return !input_signs.empty(); }
};

/// What the numbers of an input and of an output mean. An input holds its functions one after
/// another, an output its components one after another.
struct Layout {
  std::vector<InputFunction> inputs;
  Points output_points;
  std::vector<std::string> components = {"s"};
  std::vector<Symmetry> symmetries = {};

  std::size_t n_inputs() const;
  std::size_t n_outputs() const { return components.size() * output_points.size(); }

  /// Throws if the parts contradict each other.
  void validate() const;
};

/// Inputs and the solver's outputs, one per row.
struct Samples {
  Matrix<double> inputs;
  Matrix<double> outputs;

  /// Empty if all samples share the layout's output points. Otherwise each row lists the sample's
  /// own points, coordinates fastest, and `outputs` has the values there.
  Matrix<double> points = {};

  std::size_t size() const { return inputs.n_rows(); }
  bool aligned() const { return points.empty(); }
};

} // namespace UQDeepONet
