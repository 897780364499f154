#pragma once

#include <uqdeeponet/plugin/fields/space.h>

#include <deal.II/dofs/dof_handler.h>
#include <deal.II/fe/mapping.h>
#include <deal.II/lac/affine_constraints.h>

namespace UQDeepONet {

// Each refers to its arguments. Without a mapping the cells are straight.

/// A Function's values at the model's points, and at three times as many probes between them.
template <int dim>
std::shared_ptr<const Space> function_space(const dealii::Triangulation<dim> &triangulation,
                                            const dealii::Mapping<dim> *mapping,
                                            unsigned n_components);

/// One value per active cell.
template <int dim>
std::shared_ptr<const Space> cell_space(const dealii::Triangulation<dim> &triangulation,
                                        const dealii::Mapping<dim> *mapping);

/// Without constraints, those of the hanging nodes apply.
template <int dim>
std::shared_ptr<const Space> element_space(const dealii::DoFHandler<dim> &dof_handler,
                                           const dealii::Mapping<dim> *mapping,
                                           const dealii::AffineConstraints<double> *constraints);

} // namespace UQDeepONet
