// The spaces that need a triangulation alone.

#include <uqdeeponet/plugin/fields/mesh.h>
#include <uqdeeponet/plugin/fields/spaces.h>

#include <algorithm>

namespace UQDeepONet {
namespace {

template <int dim>
class FunctionSpace : public Space {
public:
  FunctionSpace(const Mesh<dim> &mesh, unsigned n_components) : mesh(mesh), width(n_components) {}

  Kind kind() const override { return Kind::function; }
  bool ready() const override { return mesh.triangulation.n_levels() > 0; }
  unsigned n_components() const override { return width; }
  void visit_state(const StateVisitor &visit) const override { mesh.visit_state(visit); }
  Ranks ranks() const override { return mesh.ranks(); }
  MeshMark mark() const override { return mesh.mark("function"); }

  Matrix<double> candidate_points(std::size_t count, bool is_result) const override {
    // A result is asked for on the boundary too.
    return mesh.inner_points(
        to_int(divide_up(8 * count, mesh.triangulation.n_global_active_cells())), is_result);
  }

  Transfer transfer(const ScatteredPoints *points) const override {
    Transfer result;
    result.sites = with_probes(*points);
    const std::size_t n_sites = result.sites.n_rows();
    result.n_entries = result.n_places = width * n_sites;
    result.from_sites = SparseMap::identity(result.n_entries);
    std::vector<SparseMap::Term> terms;
    for (unsigned c = 0; c < width; ++c) {
      result.components.insert(result.components.end(), n_sites, c);
      for (std::size_t i = 0; i < points->size(); ++i)
        terms.push_back({c * points->size() + i, c * n_sites + i, 1});
    }
    result.to_points = {terms.size(), result.n_entries, terms};

    // A Function of a distributed field has values only in this rank's cells.
    const auto located = mesh.locate(ScatteredPoints(result.sites), {}, result.stray_point);
    for (std::size_t c = 0; c < width && mesh.ranks().size() > 1; ++c)
      for (const auto &one : located)
        result.owned.push_back({c * n_sites + one.point, c * n_sites + one.point});
    result.mark = mark();
    return result;
  }

private:
  Matrix<double> with_probes(const ScatteredPoints &points) const {
    const Matrix<double> candidates = candidate_points(points.size(), false);
    Matrix<double> sites = points.coordinates();
    const std::size_t n_probes = 3 * points.size();
    for (std::size_t k = 0; k < n_probes; ++k) {
      // At random within its stride, so that no regular pattern escapes them all.
      const std::size_t pick =
          k * candidates.n_rows() / n_probes +
          RandomKey(0, Stream::sketch)[k].below(to_int(candidates.n_rows() / n_probes));
      if (!points.find(candidates.row(pick)))
        sites.append_row(candidates.row(pick));
    }
    return sites;
  }

  Mesh<dim> mesh;
  unsigned width;
};

template <int dim>
class CellSpace : public Space {
public:
  explicit CellSpace(const Mesh<dim> &mesh) : mesh(mesh) {}

  Kind kind() const override { return Kind::cell_values; }
  bool ready() const override { return mesh.triangulation.n_levels() > 0; }
  unsigned n_components() const override { return 1; }
  void visit_state(const StateVisitor &visit) const override { mesh.visit_state(visit); }
  Ranks ranks() const override { return mesh.ranks(); }
  MeshMark mark() const override { return mesh.mark("cell values"); }

  Matrix<double> candidate_points(std::size_t /*count*/, bool /*is_result*/) const override {
    return mesh.inner_points(1, false);
  }

  Transfer transfer(const ScatteredPoints *points) const override {
    const Ranks all = mesh.ranks();
    const auto entry_of = [&](const auto &cell) -> std::size_t {
      return all.size() > 1 ? cell->global_active_cell_index() : cell->active_cell_index();
    };
    Transfer result;
    result.n_entries = mesh.triangulation.n_global_active_cells();
    result.n_places = mesh.triangulation.n_active_cells();
    result.has_local_places = all.size() > 1;
    result.components.resize(result.n_entries);
    result.from_sites = SparseMap::identity(result.n_entries);
    result.sites = Matrix<double>(result.n_entries, dim);
    const dealii::Point<dim> unit = mesh.inner_unit_point(0);
    for (const auto &cell : mesh.owned_cells()) {
      const auto site = coordinates_of(mesh.mapping().transform_unit_to_real_cell(cell, unit));
      std::ranges::copy(site, result.sites.row(entry_of(cell)).begin());
    }
    all.merge(Span<double>(result.sites));
    for (const auto &cell : mesh.triangulation.active_cell_iterators())
      if (all.size() > 1 && !cell->is_artificial()) {
        result.held.push_back({entry_of(cell), cell->active_cell_index()});
        if (cell->is_locally_owned())
          result.owned.push_back(result.held.back());
      }

    std::vector<SparseMap::Term> terms;
    for (const auto &one : mesh.locate(*points, {}, result.stray_point))
      terms.push_back({one.point, entry_of(one.cell), 1});
    result.to_points = {points->size(), result.n_entries, all.joined(std::move(terms))};
    result.mark = mark();
    return result;
  }

private:
  Mesh<dim> mesh;
};

} // namespace

template <int dim>
std::shared_ptr<const Space> function_space(const dealii::Triangulation<dim> &triangulation,
                                            const dealii::Mapping<dim> *mapping,
                                            unsigned n_components) {
  return std::make_shared<FunctionSpace<dim>>(Mesh<dim>(triangulation, mapping), n_components);
}

template <int dim>
std::shared_ptr<const Space> cell_space(const dealii::Triangulation<dim> &triangulation,
                                        const dealii::Mapping<dim> *mapping) {
  return std::make_shared<CellSpace<dim>>(Mesh<dim>(triangulation, mapping));
}

#define UQDEEPONET_INSTANTIATE(dim)                                                                \
  template std::shared_ptr<const Space> function_space(const dealii::Triangulation<dim> &,         \
                                                       const dealii::Mapping<dim> *, unsigned);    \
  template std::shared_ptr<const Space> cell_space(const dealii::Triangulation<dim> &,             \
                                                   const dealii::Mapping<dim> *)
UQDEEPONET_INSTANTIATE(1);
UQDEEPONET_INSTANTIATE(2);
UQDEEPONET_INSTANTIATE(3);

} // namespace UQDeepONet
