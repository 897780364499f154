#include <uqdeeponet/plugin/fields/mesh.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <deal.II/distributed/tria_base.h>
#include <deal.II/grid/tria_accessor.h>
#include <deal.II/grid/tria_iterator.h>

#include <algorithm>
#include <format>

namespace UQDeepONet {
namespace {

/// In the reference cell's units.
constexpr double farthest_outside = 0.25;

/// The return type is a class in deal.II 9.4 and a template in 9.8.
template <int dim>
auto get_reference_cell(const dealii::Triangulation<dim> &triangulation) {
  const auto &kinds = triangulation.get_reference_cells();
  UQDEEPONET_REQUIRE(
      kinds.size() == 1 && (kinds[0].is_hyper_cube() || kinds[0].is_simplex()),
      "A mesh must consist of quadrilaterals or hexahedra alone, or of simplices alone.");
  return kinds[0];
}

std::string format_point(Span<const double> coordinates) {
  std::string result;
  for (const double coordinate : coordinates)
    result += std::format("{}{:g}", result.empty() ? "(" : " ", coordinate);
  return result + ")";
}

} // namespace

template <int dim>
bool Mesh<dim>::has_hyper_cubes() const {
  return get_reference_cell(triangulation).is_hyper_cube();
}

template <int dim>
const dealii::Mapping<dim> &Mesh<dim>::mapping() const {
  return given_mapping != nullptr
             ? *given_mapping
             : get_reference_cell(triangulation).template get_default_linear_mapping<dim>();
}

template <int dim>
Ranks Mesh<dim>::ranks() const {
  if (dynamic_cast<const dealii::parallel::TriangulationBase<dim> *>(&triangulation) == nullptr)
    return {};
#if DEAL_II_VERSION_GTE(9, 7, 0)
  return Ranks(triangulation.get_mpi_communicator());
#else
  return Ranks(triangulation.get_communicator());
#endif
}

template <int dim>
std::vector<typename Mesh<dim>::Cell> Mesh<dim>::owned_cells() const {
  std::vector<Cell> cells;
  for (const Cell &cell : triangulation.active_cell_iterators())
    if (cell->is_locally_owned())
      cells.push_back(cell);
  return cells;
}

template <int dim>
dealii::Point<dim> Mesh<dim>::inner_unit_point(unsigned index) const {
  // An additive recurrence with irrational steps, which starts near the centre.
  const std::array<double, 3> steps = {{std::sqrt(2.) - 1, std::sqrt(3.) - 1, std::sqrt(7.) - 2}};
  std::array<double, dim> x = {};
  for (unsigned d = 0; d < dim; ++d)
    x[d] = std::fmod(0.5 + (index + 0.1) * steps[d], 1);
  if (!has_hyper_cubes()) {
    for (unsigned d = 0; d < dim && index == 0; ++d)
      x[d] = (d + 1 + 0.1 * steps[d]) / (dim + 1);
    // The gaps between sorted uniform numbers are uniform on the simplex.
    std::ranges::sort(x);
    std::adjacent_difference(x.begin(), x.end(), x.begin());
  }
  return point_at<dim>(x.data());
}

template <int dim>
Matrix<double> Mesh<dim>::joined_rows(std::vector<double> coordinates) const {
  const std::vector<double> all = ranks().joined(std::move(coordinates));
  return Matrix<double>(MatrixView<const double>{all.data(), all.size() / dim, dim, dim});
}

template <int dim>
Matrix<double> Mesh<dim>::inner_points(unsigned per_cell, bool with_vertices) const {
  std::vector<dealii::Point<dim>> units;
  units.reserve(per_cell);
  for (unsigned i = 0; i < per_cell; ++i)
    units.push_back(inner_unit_point(i));
  const dealii::Mapping<dim> &map = mapping();
  std::vector<double> coordinates;
  for (const Cell &cell : owned_cells()) {
    for (const dealii::Point<dim> &unit : units)
      append_point(coordinates, map.transform_unit_to_real_cell(cell, unit));
    if (with_vertices)
      for (const dealii::Point<dim> &vertex : map.get_vertices(cell))
        append_point(coordinates, vertex);
  }
  return distinct_points(joined_rows(std::move(coordinates)));
}

template <int dim>
void Mesh<dim>::visit_state(const Space::StateVisitor &visit) const {
  const std::vector<dealii::Point<dim>> &vertices = triangulation.get_vertices();
  const std::array<std::size_t, 2> counts = {
      {triangulation.n_active_cells(), triangulation.n_cells()}};
  visit(counts.data(), sizeof(counts));
  visit(vertices.data(), vertices.size() * sizeof(vertices[0]));
  if (given_mapping != nullptr && !given_mapping->preserves_vertex_locations())
    for (const Cell &cell : owned_cells()) {
      const auto moved = given_mapping->get_vertices(cell);
      visit(moved.data(), moved.size() * sizeof(moved[0]));
    }
}

template <int dim>
MeshMark Mesh<dim>::mark(const std::string &element) const {
  std::vector<double> numbers(element.begin(), element.end());
  const Matrix<double> points = inner_points(1, false);
  numbers.insert(numbers.end(), points.data(), points.data() + points.size());
  return {hash_of(numbers), triangulation.n_global_active_cells()};
}

template <int dim>
double Mesh<dim>::distance_outside(const dealii::Point<dim> &unit) const {
  const bool is_cube = has_hyper_cubes();
  double distance = 0;
  double sum = 0;
  for (unsigned d = 0; d < dim; ++d) {
    if (!std::isfinite(unit[d]))
      return std::numeric_limits<double>::max();
    sum += unit[d];
    distance = std::max({distance, -unit[d], (is_cube ? unit[d] : sum) - 1});
  }
  return distance;
}

template <int dim>
std::vector<typename Mesh<dim>::Located> Mesh<dim>::locate(const ScatteredPoints &points,
                                                           std::vector<Located> known,
                                                           std::string &stray_point) const {
  const Ranks all = ranks();
  const dealii::Mapping<dim> &map = mapping();
  std::vector<Located> best(points.size());
  std::vector<double> distances(points.size(), farthest_outside);
  for (const Located &one : known) {
    best[one.point] = one;
    distances[one.point] = -1;
  }
  std::vector<double> least = distances;
  all.minimize(least);

  const bool all_known = *std::ranges::max_element(least) < 0;
  for (const Cell &cell : all_known ? std::vector<Cell>() : owned_cells()) {
    auto [low, high] = map.get_bounding_box(cell).get_boundary_points();
    const dealii::Tensor<1, dim> margin = farthest_outside * (high - low);
    std::vector<std::size_t> near;
    std::vector<dealii::Point<dim>> real;
    for (const std::size_t i :
         points.within(coordinates_of(low - margin), coordinates_of(high + margin)))
      if (least[i] >= 0 && distances[i] > 0) {
        near.push_back(i);
        real.push_back(point_at<dim>(points.coordinates().row(i).data()));
      }
    std::vector<dealii::Point<dim>> units(real.size());
    if (!real.empty())
      map.transform_points_real_to_unit_cell(cell, real, units);
    for (std::size_t k = 0; k < near.size(); ++k)
      if (const double distance = distance_outside(units[k]); distance < distances[near[k]]) {
        best[near[k]] = {near[k], cell, units[k]};
        distances[near[k]] = distance;
      }
  }

  least = distances;
  all.minimize(least);
  std::vector<double> owners(points.size());
  for (std::size_t i = 0; i < owners.size(); ++i)
    owners[i] = distances[i] == least[i] ? all.rank() : all.size();
  all.minimize(owners);
  known.clear();
  for (std::size_t i = 0; i < owners.size(); ++i)
    if (least[i] >= farthest_outside)
      stray_point = format_point(points.coordinates().row(i));
    else if (owners[i] == all.rank())
      known.push_back(best[i]);
  std::ranges::stable_sort(known, [](const Located &a, const Located &b) {
    return a.cell->active_cell_index() < b.cell->active_cell_index();
  });
  return known;
}

template class Mesh<1>;
template class Mesh<2>;
template class Mesh<3>;

} // namespace UQDeepONet
