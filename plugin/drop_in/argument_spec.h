#pragma once

#include <uqdeeponet/plugin/fields/space.h>
#include <uqdeeponet/solvers/inputs/box.h>
#include <uqdeeponet/solvers/inputs/gaussian_field.h>

#include <any>
#include <variant>

namespace UQDeepONet {

/// A drawn function of the point.
struct DrawnField {
  std::function<double(const double *x, unsigned component)> value;
  /// The user's own dealii::Function, if it is one.
  std::shared_ptr<const void> function = nullptr;
};

/// One argument, without its C++ type.
struct ArgumentSpec {
  using FieldLambda = std::function<DrawnField(RandomKey)>;

  std::shared_ptr<const Space> space;
  std::string name = {};
  /// The model's points: these, or this many that it picks, or its own choice.
  Matrix<double> points = {};
  std::size_t n_points = 0;
  /// Only for numbers: where they lie, if they are the values of a function.
  Points grid = {};
  std::variant<std::monostate, GaussianField, Box, FieldLambda> draws = {};
  /// Or else a std::function of a RandomKey that returns the argument's type.
  std::any draws_values = {};

  bool is_drawn() const { return draws.index() > 0 || draws_values.has_value(); }
};

} // namespace UQDeepONet
