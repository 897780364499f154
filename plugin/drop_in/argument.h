#pragma once

#include <uqdeeponet/plugin/drop_in/argument_spec.h>
#include <uqdeeponet/plugin/fields/point_rows.h>
#include <uqdeeponet/plugin/fields/spaces.h>

#include <deal.II/base/function.h>

namespace UQDeepONet {

namespace internal {

template <int dim>
std::integral_constant<int, dim> dimension_of(const dealii::Function<dim> *);
std::integral_constant<int, 0> dimension_of(...);

/// Of a dealii::Function; zero for any other type.
template <class T>
inline constexpr int function_dimension = decltype(dimension_of(std::declval<const T *>()))::value;

/// The same for a smart pointer to one.
template <class T>
inline constexpr int pointee_dimension = 0;
template <class T>
  requires requires { typename T::element_type; }
inline constexpr int pointee_dimension<T> = function_dimension<typename T::element_type>;

template <int dim>
DrawnField drawn_field(const std::shared_ptr<const dealii::Function<dim>> &function) {
  return {[function](const double *x, unsigned component) {
            return function->value(point_at<dim>(x), component);
          },
          function};
}

} // namespace internal

/// Says what one argument of a solver, or its result, is made of. The functions below make one.
class Argument {
public:
  explicit Argument(ArgumentSpec spec) : given(std::move(spec)) {}

  const ArgumentSpec &spec() const { return given; }

  /// For messages, and in the model file.
  Argument named(std::string name) const {
    return changed([&](ArgumentSpec &copy) { copy.name = std::move(name); });
  }

  /// The model knows this argument by its values at that many evenly spread points.
  Argument with_points(std::size_t count) const {
    return changed([&](ArgumentSpec &copy) { copy.n_points = count; });
  }

  /// The model knows it by its values at these points, whatever the mesh at the first call.
  template <int dim>
  Argument at(const std::vector<dealii::Point<dim>> &points) const {
    return changed([&](ArgumentSpec &copy) { copy.points = rows_of(points); });
  }

  /// Where training inputs come from. Each component is drawn on its own.
  Argument drawn_from(const GaussianField &field) const {
    return changed([&](ArgumentSpec &copy) { copy.draws = field; });
  }

  /// For numbers and cell values.
  Argument drawn_from(const Box &box) const {
    return changed([&](ArgumentSpec &copy) { copy.draws = box; });
  }

  /// A lambda of a RandomKey, and of nothing else that is random. It returns a value of the
  /// argument's type, or a smart pointer to a dealii::Function.
  template <class Lambda, class Value = std::invoke_result_t<Lambda, RandomKey>>
  Argument drawn_from(Lambda draw) const {
    ArgumentSpec copy = given;
    if constexpr (internal::pointee_dimension<Value> == 0)
      copy.draws_values = std::function<Value(RandomKey)>(draw);
    else
      copy.draws = [draw](RandomKey key) {
        return internal::drawn_field<internal::pointee_dimension<Value>>(draw(key));
      };
    return Argument(std::move(copy));
  }

private:
  template <class Change>
  Argument changed(const Change &change) const {
    ArgumentSpec copy = given;
    change(copy);
    return Argument(std::move(copy));
  }

  ArgumentSpec given;
};

/// A vector of separate quantities. As a result it may have components, one after another, each of
/// which keeps the tolerance. Name a communicator if its ranks share each solve.
inline Argument numbers(std::size_t count, unsigned n_components = 1,
                        MPI_Comm communicator = MPI_COMM_SELF) {
  return Argument({number_space(count, n_components, communicator)});
}

/// A vector of one function's values on these points.
inline Argument numbers(const Points &points, unsigned n_components = 1) {
  return Argument(
      {number_space(n_components * points.size(), n_components, MPI_COMM_SELF), "", {}, 0, points});
}

inline Argument scalar() {
  return numbers(1);
}

/// A number that training draws from this interval.
inline Argument scalar(double low, double high) {
  return scalar().drawn_from(Box{{low}, {high}});
}

// The following refer to their arguments, which must outlive the operator.

/// A dealii::Function on the mesh's domain, or as a result a smart pointer to one.
template <int dim>
Argument function_on(const dealii::Triangulation<dim> &triangulation, unsigned n_components = 1,
                     const dealii::Mapping<dim> *mapping = nullptr) {
  return Argument({function_space(triangulation, mapping, n_components)});
}

/// A vector of one value per cell, by active_cell_index().
template <int dim>
Argument cell_values_on(const dealii::Triangulation<dim> &triangulation,
                        const dealii::Mapping<dim> *mapping = nullptr) {
  return Argument({cell_space(triangulation, mapping)});
}

/// A finite element vector, with the constraints of its hanging nodes.
template <int dim>
Argument field_on(const dealii::DoFHandler<dim> &dof_handler) {
  return Argument({element_space<dim>(dof_handler, nullptr, nullptr)});
}

template <int dim>
Argument field_on(const dealii::Mapping<dim> &mapping, const dealii::DoFHandler<dim> &dof_handler) {
  return Argument({element_space(dof_handler, &mapping, nullptr)});
}

/// The same with your constraints, which must be closed and must not depend on the inputs.
template <int dim>
Argument field_on(const dealii::DoFHandler<dim> &dof_handler,
                  const dealii::AffineConstraints<double> &constraints) {
  return Argument({element_space<dim>(dof_handler, nullptr, &constraints)});
}

template <int dim>
Argument field_on(const dealii::Mapping<dim> &mapping, const dealii::DoFHandler<dim> &dof_handler,
                  const dealii::AffineConstraints<double> &constraints) {
  return Argument({element_space(dof_handler, &mapping, &constraints)});
}

/// A temporary mapping would be gone by the first call.
template <int dim, class... Rest>
Argument field_on(const dealii::Mapping<dim> &&mapping, const Rest &...) = delete;

} // namespace UQDeepONet
