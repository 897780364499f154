#include <uqdeeponet/plugin/fields/element_maps.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_accessor.h>
#include <deal.II/fe/fe_values.h>

#include <algorithm>

namespace UQDeepONet {
namespace {

using dealii::types::global_dof_index;

template <int dim>
bool is_nodal(const dealii::FiniteElement<dim> &element) {
  return element.is_primitive() && element.has_support_points();
}

/// Sites in the reference cell.
template <int dim>
struct UnitSites {
  explicit UnitSites(const dealii::FiniteElement<dim> &element)
      : nodal(is_nodal(element) && element.conforms(dealii::FiniteElementData<dim>::H1)) {
    if (!nodal) {
      // An even number keeps them off the cell's centre, which refinement turns into a vertex.
      const unsigned n = (element.degree + 2) / 2 * 2;
      UQDEEPONET_REQUIRE(n <= 4 || element.reference_cell().is_hyper_cube(),
                         "The degree of {} is too high to project onto.", element.get_name());
      if (element.reference_cell().is_hyper_cube())
        quadrature = dealii::QGauss<dim>(n);
      else
        quadrature = dealii::QGaussSimplex<dim>(n);
      return;
    }
    std::vector<dealii::Point<dim>> nodes;
    for (const dealii::Point<dim> &node : element.get_unit_support_points()) {
      site_of.push_back(std::ranges::find(nodes, node) - nodes.begin());
      if (site_of.back() == nodes.size())
        nodes.push_back(node);
    }
    quadrature = dealii::Quadrature<dim>(nodes);
  }

  bool nodal;
  dealii::Quadrature<dim> quadrature;
  /// Of each of a nodal element's unknowns.
  std::vector<std::size_t> site_of;
};

/// Unknowns x (point * components + component).
template <int dim>
dealii::FullMatrix<double> projection(const dealii::FEValues<dim> &values) {
  const unsigned n_components = values.get_fe().n_components();
  dealii::FullMatrix<double> shapes(values.dofs_per_cell,
                                    values.n_quadrature_points * n_components);
  dealii::FullMatrix<double> weighted = shapes;
  for (const unsigned i : values.dof_indices())
    for (unsigned j = 0; j < shapes.n(); ++j) {
      shapes(i, j) = values.shape_value_component(i, j / n_components, j % n_components);
      weighted(i, j) = shapes(i, j) * values.JxW(j / n_components);
    }
  dealii::FullMatrix<double> mass(shapes.m());
  weighted.mTmult(mass, shapes);
  mass.gauss_jordan();
  mass.mmult(shapes, weighted);
  return shapes;
}

} // namespace

template <int dim>
ElementSites<dim> element_sites(const Mesh<dim> &mesh, const dealii::DoFHandler<dim> &dof_handler) {
  const dealii::FiniteElement<dim> &element = dof_handler.get_fe();
  const std::size_t n_components = element.n_components();
  const UnitSites<dim> unit(element);
  dealii::FEValues<dim> values(mesh.mapping(), element, unit.quadrature,
                               unit.nodal ? dealii::update_quadrature_points
                                          : dealii::update_quadrature_points |
                                                dealii::update_values | dealii::update_JxW_values);
  ElementSites<dim> sites;
  std::vector<bool> is_open(dof_handler.n_dofs());
  for (const global_dof_index index : dof_handler.locally_owned_dofs())
    is_open[index] = true;
  std::vector<global_dof_index> indices(element.n_dofs_per_cell());
  for (const auto &cell : dof_handler.active_cell_iterators()) {
    if (!cell->is_locally_owned())
      continue;
    values.reinit(cell);
    cell->get_dof_indices(indices);
    std::vector<std::optional<std::size_t>> numbers(unit.quadrature.size());
    const auto column = [&](std::size_t q, std::size_t component) {
      if (!numbers[q]) {
        numbers[q] = sites.places.size();
        sites.places.push_back({*numbers[q], cell, unit.quadrature.point(q)});
        append_point(sites.coordinates, values.quadrature_point(q));
      }
      return *numbers[q] * n_components + component;
    };
    const dealii::FullMatrix<double> weights =
        unit.nodal ? dealii::FullMatrix<double>() : projection(values);
    for (const unsigned i : values.dof_indices()) {
      if (!is_open[indices[i]])
        continue;
      is_open[indices[i]] = false;
      if (unit.nodal)
        sites.terms.push_back(
            {indices[i], column(unit.site_of[i], element.system_to_component_index(i).first), 1});
      for (unsigned j = 0; j < weights.n(); ++j)
        if (weights(i, j) != 0)
          sites.terms.push_back(
              {indices[i], column(j / n_components, j % n_components), weights(i, j)});
    }
  }
  return sites;
}

template <int dim>
std::vector<SparseMap::Term>
evaluation_terms(const Mesh<dim> &mesh, const dealii::DoFHandler<dim> &dof_handler,
                 const std::vector<typename Mesh<dim>::Located> &located, std::size_t n_points) {
  const dealii::FiniteElement<dim> &element = dof_handler.get_fe();
  std::vector<SparseMap::Term> terms;
  std::vector<global_dof_index> indices(element.n_dofs_per_cell());
  for (std::size_t first = 0, end = 0; first < located.size(); first = end) {
    std::vector<dealii::Point<dim>> units;
    for (; end < located.size() && located[end].cell == located[first].cell; ++end)
      units.push_back(located[end].unit);
    const typename dealii::DoFHandler<dim>::active_cell_iterator cell(
        &mesh.triangulation, located[first].cell->level(), located[first].cell->index(),
        &dof_handler);
    cell->get_dof_indices(indices);
    const auto add = [&](unsigned i, std::size_t q, std::size_t component, double weight) {
      if (weight != 0)
        terms.push_back({component * n_points + located[first + q].point, indices[i], weight});
    };

    if (is_nodal(element)) {
      // Free of rounding at the nodes, where the map then only copies.
      for (std::size_t q = 0; q < units.size(); ++q)
        for (unsigned i = 0; i < indices.size(); ++i) {
          const double weight = element.shape_value(i, units[q]);
          add(i, q, element.system_to_component_index(i).first,
              std::abs(weight - std::round(weight)) < 1e-13 ? std::round(weight) : weight);
        }
      continue;
    }
    dealii::FEValues<dim> values(mesh.mapping(), element, dealii::Quadrature<dim>(units),
                                 dealii::update_values);
    values.reinit(cell);
    for (const unsigned q : values.quadrature_point_indices())
      for (const unsigned i : values.dof_indices())
        for (unsigned c = 0; c < element.n_components(); ++c)
          add(i, q, c, values.shape_value_component(i, q, c));
  }
  return terms;
}

#define UQDEEPONET_INSTANTIATE(dim)                                                                \
  template ElementSites<dim> element_sites(const Mesh<dim> &, const dealii::DoFHandler<dim> &);    \
  template std::vector<SparseMap::Term> evaluation_terms(                                          \
      const Mesh<dim> &, const dealii::DoFHandler<dim> &,                                          \
      const std::vector<Mesh<(dim)>::Located> &, std::size_t)
UQDEEPONET_INSTANTIATE(1);
UQDEEPONET_INSTANTIATE(2);
UQDEEPONET_INSTANTIATE(3);

} // namespace UQDeepONet
