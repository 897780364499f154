#pragma once

// Reads and writes an argument of any supported type: a vector, a Function, or a pointer to one.

#include <uqdeeponet/plugin/drop_in/argument.h>
#include <uqdeeponet/plugin/drop_in/call.h>
#include <uqdeeponet/plugin/drop_in/vector_adapter.h>

#include <deal.II/base/auto_derivative_function.h>

namespace UQDeepONet::internal {

/// A DrawnField as a Function, with gradients by differences.
template <int dim>
class FieldFunction : public dealii::AutoDerivativeFunction<dim> {
public:
  FieldFunction(DrawnField field, const Bound &bound)
      : dealii::AutoDerivativeFunction<dim>(1e-6 * bound.points->extent(), bound.n_components),
        field(std::move(field)) {}

  double value(const dealii::Point<dim> &point, const unsigned component = 0) const override {
    return field.value(coordinates_of(point).data(), component);
  }

private:
  DrawnField field;
};

template <class T>
inline constexpr bool is_function = function_dimension<T> > 0 || pointee_dimension<T> > 0;

/// How a drawn argument is kept.
template <class T>
using Owned = std::shared_ptr<const T>;

template <int dim>
void read_function(const dealii::Function<dim> &function, const Bound &bound, Span<double> places) {
  require(function.n_components == bound.n_components && bound.sites.n_columns() == dim,
          "A Function has ", function.n_components, " components in ", dim,
          " dimensions, but was declared with ", bound.n_components, " in ",
          bound.sites.n_columns(), ".");
  const std::size_t n = bound.sites.n_rows();
  std::vector<std::size_t> sites;
  for (const Transfer::Slot &slot : bound.owned)
    if (slot.place < n)
      sites.push_back(slot.place);
  std::vector<dealii::Point<dim>> points(bound.ranks.size() > 1 ? sites.size() : n);
  const auto site = [&](std::size_t i) { return sites.empty() ? i : sites[i]; };
  for (std::size_t i = 0; i < points.size(); ++i)
    points[i] = point_at<dim>(bound.sites.row(site(i)).data());

  // Functions of several components often implement only vector_value().
  if (bound.n_components == 1) {
    std::vector<double> values(points.size());
    function.value_list(points, values);
    for (std::size_t i = 0; i < points.size(); ++i)
      places[site(i)] = values[i];
    return;
  }
  dealii::Vector<double> values(bound.n_components);
  for (std::size_t i = 0; i < points.size(); ++i) {
    function.vector_value(points[i], values);
    for (unsigned c = 0; c < bound.n_components; ++c)
      places[c * n + site(i)] = values[c];
  }
}

/// Returns false if the value is not of the size that the mesh now asks for.
template <class T>
bool read_value(const T &value, const Bound &bound, Span<double> places) {
  if constexpr (function_dimension < T >> 0)
    read_function(value, bound, places);
  else if constexpr (pointee_dimension<T> > 0)
    return value != nullptr && read_value(*value, bound, places);
  else if (size_of(value) != places.size())
    return false;
  else
    read_places(value, bound, places);
  return true;
}

template <class T>
void write_value(T &value, const Bound &bound, Span<const double> places) {
  if constexpr (constexpr int dim = pointee_dimension<T>; dim > 0)
    value = std::make_unique<FieldFunction<dim>>(interpolant(bound, places), bound);
  else
    write_places(value, bound, places);
}

template <class T>
void make_zero(T &value, const T &like) {
  if constexpr (constexpr int dim = pointee_dimension<T>; dim > 0)
    value = std::make_unique<dealii::Functions::ZeroFunction<dim>>(like ? like->n_components : 1);
  else if constexpr (std::is_arithmetic_v<T> || is_array<T>)
    value = {};
  else if constexpr (can_resize<T>)
    value.assign(like.size(), 0);
  else if (value.size() == like.size())
    value = 0;
  else
    value.reinit(like);
}

/// The description, if it fits the solver's type for the argument with this index.
template <class T>
const ArgumentSpec &checked(const Argument &argument, std::size_t index) {
  const ArgumentSpec &spec = argument.spec();
  require(is_function<T> == (spec.space->kind() == Space::Kind::function), "Description ",
          index + 1,
          " does not fit the solver's type: function_on() is for Functions, and for them alone.");
  bool lambda_fits = !spec.draws_values.has_value();
  if constexpr (!is_function<T>)
    lambda_fits = lambda_fits || spec.draws_values.type() == typeid(std::function<T(RandomKey)>);
  require(lambda_fits, "The lambda that draws input ", index + 1,
          " must return the solver's type for it, or a smart pointer to a Function.");
  return spec;
}

/// An argument for a training solve. A vector is laid out like the caller's.
template <class T>
Owned<T> drawn_value(const T &like, const Bound &bound, const Draw &draw) {
  if constexpr (constexpr int dim = function_dimension<T>; dim > 0) {
    static_assert(std::is_same_v<T, dealii::Function<dim>>,
                  "The solver has to take a dealii::Function<dim>, not a class derived from it.");
    return draw.field.function ? std::static_pointer_cast<const T>(draw.field.function)
                               : std::make_shared<FieldFunction<dim>>(draw.field, bound);
  } else {
    if (draw.lambda != nullptr)
      return std::make_shared<T>(
          std::any_cast<const std::function<T(RandomKey)> &>(*draw.lambda)(draw.key));
    auto value = std::make_shared<T>(like);
    write_places(*value, bound, draw.places);
    return value;
  }
}

} // namespace UQDeepONet::internal
