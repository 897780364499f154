#pragma once

// Samples for tests and benchmarks.

#include <uqdeeponet/solvers/inputs/gaussian_process.h>
#include <uqdeeponet/solvers/inputs/periodic_field.h>
#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/evaluation/compiled_model.h>
#include <uqdeeponet/surrogate/recipes/build_model.h>

namespace UQDeepONet {

template <class T>
Matrix<T> random_matrix(std::size_t n_rows, std::size_t n_columns, std::uint64_t seed) {
  Matrix<T> matrix(n_rows, n_columns);
  for (std::size_t i = 0; i < matrix.size(); ++i)
    matrix.data()[i] = static_cast<T>(RandomKey(seed, Stream::inputs)[i].normal());
  return matrix;
}

template <class Equation, class Field>
Samples solve_samples(const Equation &equation, const Field &field, std::size_t n,
                      std::uint64_t seed) {
  const Layout layout = equation.layout();
  Samples samples{Matrix<double>(n, layout.n_inputs()), Matrix<double>(n, layout.n_outputs())};
  parallel_for("samples", n, [&](std::size_t i) {
    field.draw(RandomKey(seed, Stream::inputs)[i], samples.inputs.row(i));
    equation.solve(samples.inputs.row(i), samples.outputs.row(i));
  });
  return samples;
}

template <class Equation>
Points sensors_of(const Equation &equation) {
  return equation.layout().inputs[0].sensors;
}

inline Model train_quietly(const Samples &samples, const Layout &layout,
                           const SurrogateSettings &settings, const Resources &resources = {}) {
  Progress silent;
  return build_model(samples, layout, settings, resources, silent);
}

inline double relative_error(Span<const double> value, Span<const double> truth) {
  return distance(value, truth) / norm(truth);
}

/// Every answer of a model, ungated.
struct AllAnswers {
  AllAnswers(const CompiledModel &model, const Matrix<double> &inputs, Place place = Place::host)
      : assessments(inputs.n_rows()), means(inputs.n_rows(), model.model().layout.n_outputs()),
        deviations(means) {
    model.predict(inputs, Gate::open(), {assessments, means, deviations}, place);
  }

  std::vector<Assessment> assessments;
  Matrix<double> means;
  Matrix<double> deviations;
};

inline double mean_error(const Model &model, const Samples &test) {
  const AllAnswers answers(CompiledModel(model), test.inputs);
  double sum = 0;
  for (std::size_t i = 0; i < test.size(); ++i)
    sum += model.error(answers.means.row(i), test.outputs.row(i));
  return sum / static_cast<double>(test.size());
}

} // namespace UQDeepONet
