#pragma once

#include <uqdeeponet/plugin/fields/point_rows.h>
#include <uqdeeponet/plugin/fields/space.h>

#include <deal.II/fe/mapping.h>
#include <deal.II/grid/tria.h>

namespace UQDeepONet {

/// The caller's triangulation with its mapping, for the spaces that live on it.
template <int dim>
class Mesh {
public:
  using Cell = typename dealii::Triangulation<dim>::active_cell_iterator;

  /// One of the model's points, in a cell of this rank.
  struct Located {
    std::size_t point;
    Cell cell;
    dealii::Point<dim> unit;
  };

  /// Without a mapping the cells are straight.
  Mesh(const dealii::Triangulation<dim> &triangulation, const dealii::Mapping<dim> *mapping)
      : triangulation(triangulation), given_mapping(mapping) {}

  const dealii::Triangulation<dim> &triangulation;

  const dealii::Mapping<dim> &mapping() const;
  /// False for simplices. Throws for a mesh of mixed or other cell types.
  bool has_hyper_cubes() const;
  Ranks ranks() const;
  std::vector<Cell> owned_cells() const;

  /// Point `index` of a sequence that fills the reference cell, and that no refinement puts on a
  /// face, where discontinuous data have no one value.
  dealii::Point<dim> inner_unit_point(unsigned index) const;

  /// All ranks' coordinates, as rows.
  Matrix<double> joined_rows(std::vector<double> coordinates) const;

  /// The first `per_cell` inner points of every cell, and perhaps the vertices.
  Matrix<double> inner_points(unsigned per_cell, bool with_vertices) const;

  /// Moving a vertex fires no signal, so this lists the vertices themselves.
  void visit_state(const Space::StateVisitor &visit) const;

  MeshMark mark(const std::string &element) const;

  /// Gives each point to one rank, sorted by cell. `known` may hold some of them already. A point
  /// just outside a cell counts as in it, because curved boundaries move with refinement; one that
  /// is farther out is named in `stray_point`.
  std::vector<Located> locate(const ScatteredPoints &points, std::vector<Located> known,
                              std::string &stray_point) const;

private:
  double distance_outside(const dealii::Point<dim> &unit) const;

  const dealii::Mapping<dim> *given_mapping;
};

} // namespace UQDeepONet
