#include <uqdeeponet/plugin/fields/element_maps.h>
#include <uqdeeponet/plugin/fields/spaces.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <deal.II/dofs/dof_accessor.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe.h>

#include <algorithm>

namespace UQDeepONet {
namespace {

using Constraints = dealii::AffineConstraints<double>;

/// Renumbering fires no signal, and asking each cell for its indices costs more than a query. So
/// this poses as an archive, to which a DoFHandler shows its index arrays and its element's name.
struct StateArchive {
  const Space::StateVisitor &visit;

  template <class Index, std::size_t n>
  StateArchive &operator&(const std::vector<std::array<std::vector<Index>, n>> &levels) {
    for (const auto &level : levels)
      for (const std::vector<Index> &indices : level)
        visit(indices.data(), indices.size() * sizeof(Index));
    return *this;
  }

  StateArchive &operator&(const std::string &name) {
    visit(name.data(), name.size());
    return *this;
  }

  template <class Other>
  StateArchive &operator&(const Other & /*other*/) {
    return *this;
  }
};

/// The constrained unknown is its inhomogeneity plus the weighted sum of its terms.
struct ConstraintTerm {
  std::size_t constrained;
  /// Equal to `constrained` in a line's first term, whose weight is the inhomogeneity.
  std::size_t source;
  double weight;
};

/// On the whole vector, which every rank holds. Closed constraints have no chains.
void apply(const Constraints &constraints, const dealii::IndexSet &owned, const Ranks &ranks,
           Span<double> entries, Constraining how) {
  thread_local std::vector<ConstraintTerm> terms;
  terms.clear();
  for (const auto &line : constraints.get_lines())
    if (ranks.size() == 1 || owned.is_element(line.index)) {
      terms.push_back(
          {line.index, line.index, how == Constraining::fully ? line.inhomogeneity : 0});
      for (const auto &[index, weight] : line.entries)
        terms.push_back({line.index, index, weight});
    }
  terms = ranks.joined(std::move(terms));
  if (how == Constraining::transposed)
    std::ranges::reverse(terms);
  for (const auto &[constrained, source, weight] : terms) {
    UQDEEPONET_REQUIRE(std::max(constrained, source) < entries.size(),
                       "The constraints are for another mesh, with more than {} unknowns.",
                       entries.size());
    if (source == constrained)
      entries[constrained] = weight;
    else if (how == Constraining::transposed)
      entries[source] += weight * entries[constrained];
    else
      entries[constrained] += weight * entries[source];
  }
}

template <int dim>
class ElementSpace : public Space {
public:
  ElementSpace(const dealii::DoFHandler<dim> &dof_handler, const dealii::Mapping<dim> *mapping,
               const Constraints *constraints)
      : dof_handler(dof_handler), mapping(mapping), given_constraints(constraints) {}

  Kind kind() const override { return Kind::finite_elements; }
  bool ready() const override { return dof_handler.n_dofs() > 0; }
  unsigned n_components() const override { return dof_handler.get_fe().n_components(); }
  Ranks ranks() const override { return mesh().ranks(); }
  MeshMark mark() const override { return mesh().mark(dof_handler.get_fe().get_name()); }

  void visit_state(const StateVisitor &visit) const override {
    mesh().visit_state(visit);
    StateArchive archive{visit};
    dof_handler.save(archive, 0);
  }

  Matrix<double> candidate_points(std::size_t /*count*/, bool /*is_result*/) const override {
    return distinct_points(mesh().joined_rows(sites().coordinates));
  }

  Transfer transfer(const ScatteredPoints *points) const override {
    const Mesh<dim> on = mesh();
    const Ranks all = on.ranks();
    Transfer result;
    result.n_entries = result.n_places = dof_handler.n_dofs();
    result.components = components();
    for (const std::size_t index : dof_handler.locally_owned_dofs())
      if (all.size() > 1)
        result.owned.push_back({index, index});

    ElementSites<dim> own = sites();
    std::vector<typename Mesh<dim>::Located> known;
    for (const auto &place : own.places)
      if (const auto point = points->find({&own.coordinates[dim * place.point], dim}))
        known.push_back({*point, place.cell, place.unit});
    const std::size_t width = n_components();
    result.to_points = {
        width * points->size(), result.n_entries,
        all.joined(evaluation_terms(on, dof_handler,
                                    on.locate(*points, std::move(known), result.stray_point),
                                    points->size()))};

    const auto [first_site, n_sites] = all.offset_and_total(own.places.size());
    for (SparseMap::Term &term : own.terms)
      term.column = term.column % width * n_sites + first_site + term.column / width;
    result.from_sites = {result.n_entries, width * n_sites, all.joined(std::move(own.terms))};
    result.sites = on.joined_rows(std::move(own.coordinates));

    result.constrain = [lines = constraints(), owned = dof_handler.locally_owned_dofs(),
                        all](Span<double> entries, Constraining how) {
      apply(*lines, owned, all, entries, how);
    };
    result.mark = mark();
    return result;
  }

private:
  /// A DoFHandler may be given its triangulation late.
  Mesh<dim> mesh() const { return {dof_handler.get_triangulation(), mapping}; }

  ElementSites<dim> sites() const {
    UQDEEPONET_REQUIRE(dof_handler.get_fe_collection().size() == 1,
                       "A DoFHandler with several elements (hp) is not supported.");
    return element_sites(mesh(), dof_handler);
  }

  /// An unknown of a vector-valued element counts for its first component.
  std::vector<unsigned> components() const {
    const dealii::FiniteElement<dim> &element = dof_handler.get_fe();
    std::vector<unsigned> result(dof_handler.n_dofs());
    std::vector<dealii::types::global_dof_index> indices(element.n_dofs_per_cell());
    for (const auto &cell : dof_handler.active_cell_iterators())
      if (cell->is_locally_owned() && element.n_components() > 1) {
        cell->get_dof_indices(indices);
        for (unsigned i = 0; i < indices.size(); ++i)
          result[indices[i]] = element.get_nonzero_components(i).first_selected_component();
      }
    // Ranks that share an unknown agree on it.
    ranks().merge(Span<unsigned>(result));
    return result;
  }

  std::shared_ptr<const Constraints> constraints() const {
    if (given_constraints != nullptr)
      return {std::shared_ptr<void>(), given_constraints};
    auto hanging = std::make_shared<Constraints>();
    if (dof_handler.get_triangulation().has_hanging_nodes())
      dealii::DoFTools::make_hanging_node_constraints(dof_handler, *hanging);
    hanging->close();
    return hanging;
  }

  const dealii::DoFHandler<dim> &dof_handler;
  const dealii::Mapping<dim> *mapping;
  const Constraints *given_constraints;
};

} // namespace

template <int dim>
std::shared_ptr<const Space> element_space(const dealii::DoFHandler<dim> &dof_handler,
                                           const dealii::Mapping<dim> *mapping,
                                           const Constraints *constraints) {
  return std::make_shared<ElementSpace<dim>>(dof_handler, mapping, constraints);
}

#define UQDEEPONET_INSTANTIATE(dim)                                                                \
  template std::shared_ptr<const Space> element_space(                                             \
      const dealii::DoFHandler<dim> &, const dealii::Mapping<dim> *, const Constraints *)
UQDEEPONET_INSTANTIATE(1);
UQDEEPONET_INSTANTIATE(2);
UQDEEPONET_INSTANTIATE(3);

} // namespace UQDeepONet
