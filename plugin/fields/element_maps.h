#pragma once

// The linear maps between a finite element vector and values at points.

#include <uqdeeponet/plugin/fields/mesh.h>

#include <deal.II/dofs/dof_handler.h>

namespace UQDeepONet {

/// This rank's sites, whose values decide its unknowns.
template <int dim>
struct ElementSites {
  std::vector<double> coordinates;
  /// `point` counts the sites.
  std::vector<typename Mesh<dim>::Located> places;
  /// A column is site * components + component.
  std::vector<SparseMap::Term> terms;
};

/// The nodes of a continuous nodal element. Any other has no one value at its nodes, or no nodes,
/// and is projected cell by cell from Gauss points, which is exact for its own functions.
template <int dim>
ElementSites<dim> element_sites(const Mesh<dim> &mesh, const dealii::DoFHandler<dim> &dof_handler);

/// A row is component * n_points + point, and a column an unknown.
template <int dim>
std::vector<SparseMap::Term>
evaluation_terms(const Mesh<dim> &mesh, const dealii::DoFHandler<dim> &dof_handler,
                 const std::vector<typename Mesh<dim>::Located> &located, std::size_t n_points);

} // namespace UQDeepONet
