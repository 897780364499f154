#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/base/scattered.h>

#define BOOST_ALLOW_DEPRECATED_HEADERS
#include <boost/geometry.hpp>
#include <boost/geometry/index/rtree.hpp>

#include <algorithm>
#include <array>

namespace UQDeepONet {
namespace {

namespace geometry = boost::geometry;
using TreePoint = geometry::model::point<double, 3, geometry::cs::cartesian>;
using Triple = std::array<double, 3>;

Triple padded(Span<const double> x) {
  Triple triple = {};
  std::ranges::copy(x, triple.begin());
  return triple;
}

TreePoint tree_point(Span<const double> x) {
  const Triple triple = padded(x);
  return {triple[0], triple[1], triple[2]};
}

double squared_distance(const Triple &a, const Triple &b) {
  return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
         (a[2] - b[2]) * (a[2] - b[2]);
}

/// The longest side of the bounding box.
double extent_of(MatrixView<const double> points) {
  double extent = 0;
  for (std::size_t d = 0; d < points.n_columns; ++d) {
    double low = points(0, d);
    double high = low;
    for (std::size_t i = 0; i < points.n_rows; ++i) {
      low = std::min(low, points(i, d));
      high = std::max(high, points(i, d));
    }
    extent = std::max(extent, high - low);
  }
  return extent;
}

/// The exponents of the monomials, by degree.
std::vector<std::array<int, 3>> monomials(std::size_t dimension) {
  std::vector<std::array<int, 3>> powers;
  for (int degree = 0; degree <= (dimension < 3 ? 3 : 2); ++degree)
    for (int k = 0; k <= (dimension > 2 ? degree : 0); ++k)
      for (int j = 0; j <= (dimension > 1 ? degree - k : 0); ++j)
        powers.push_back({degree - j - k, j, k});
  return powers;
}

/// The weights of the nodes at the origin. The nodes lie within the unit ball.
std::vector<double> spline_weights(const std::vector<Triple> &nodes, std::size_t dimension) {
  static const std::array all_powers = {monomials(1), monomials(2), monomials(3)};
  const std::vector<std::array<int, 3>> &powers = all_powers[dimension - 1];
  const auto spline = [](double squared) { return squared * std::sqrt(squared); };
  // Where the nodes cannot determine the polynomial, its highest degrees give way first.
  constexpr std::array ridges = {1e-16, 1e-14, 1e-10, 1e-6};

  const std::size_t n = nodes.size();
  Matrix<double> system(n + powers.size(), n + powers.size());
  std::vector<double> weights(system.n_rows());
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < i; ++j)
      system(i, j) = system(j, i) = spline(squared_distance(nodes[i], nodes[j]));
    system(i, i) = 1e-12;
    weights[i] = spline(squared_distance(nodes[i], {}));
    for (std::size_t m = 0; m < powers.size(); ++m) {
      double value = 1;
      for (std::size_t d = 0; d < dimension; ++d)
        for (int p = 0; p < powers[m][d]; ++p)
          value *= nodes[i][d];
      system(i, n + m) = system(n + m, i) = value;
    }
  }
  for (std::size_t m = 0; m < powers.size(); ++m)
    system(n + m, n + m) = -ridges[powers[m][0] + powers[m][1] + powers[m][2]];
  weights[n] = 1;
  solve_symmetric(system, weights);
  weights.resize(n);
  return weights;
}

} // namespace

struct ScatteredPoints::Tree
    : geometry::index::rtree<std::pair<TreePoint, std::size_t>, geometry::index::linear<16>> {
  using rtree::rtree;

  template <class Predicate>
  std::vector<std::size_t> indices(const Predicate &predicate) const {
    std::vector<value_type> leaves;
    query(predicate, std::back_inserter(leaves));
    std::vector<std::size_t> found(leaves.size());
    std::ranges::transform(leaves, found.begin(),
                           [](const value_type &leaf) { return leaf.second; });
    std::ranges::sort(found);
    return found;
  }
};

ScatteredPoints::ScatteredPoints(Matrix<double> rows) : points(std::move(rows)) {
  UQDEEPONET_REQUIRE(!points.empty() && points.n_columns() <= 3 && all_finite(points),
                     "Scattered points need one to three finite coordinates each.");
  longest_side = extent_of(points);
  std::vector<Tree::value_type> leaves;
  leaves.reserve(size());
  for (std::size_t i = 0; i < size(); ++i)
    leaves.emplace_back(tree_point(points.row(i)), i);
  tree = std::make_shared<const Tree>(leaves);
}

std::vector<std::size_t> ScatteredPoints::nearest(Span<const double> x, std::size_t count) const {
  return tree->indices(geometry::index::nearest(tree_point(x), count));
}

std::vector<std::size_t> ScatteredPoints::within(Span<const double> low,
                                                 Span<const double> high) const {
  return tree->indices(geometry::index::intersects(
      geometry::model::box<TreePoint>(tree_point(low), tree_point(high))));
}

std::optional<std::size_t> ScatteredPoints::find(Span<const double> x) const {
  const std::size_t index = nearest(x, 1)[0];
  return distance(x, points.row(index)) <= 1e-8 * longest_side ? std::optional(index)
                                                               : std::nullopt;
}

void ScatteredPoints::add_weights(Span<const double> x, std::size_t row,
                                  std::vector<SparseMap::Term> &to) const {
  if (const std::optional<std::size_t> index = find(x))
    return to.push_back({row, *index, 1});

  constexpr std::array<std::size_t, 3> n_neighbours = {6, 20, 28};
  const std::vector<std::size_t> indices = nearest(x, n_neighbours[x.size() - 1]);
  double radius = 0;
  for (const std::size_t index : indices)
    radius = std::max(radius, distance(x, points.row(index)));
  std::vector<Triple> nodes(indices.size());
  for (std::size_t i = 0; i < nodes.size(); ++i)
    for (std::size_t d = 0; d < x.size(); ++d)
      nodes[i][d] = (points(indices[i], d) - x[d]) / radius;
  const std::vector<double> weights = spline_weights(nodes, x.size());
  for (std::size_t i = 0; i < nodes.size(); ++i)
    to.push_back({row, indices[i], weights[i]});
}

SparseMap ScatteredPoints::interpolation(MatrixView<const double> targets,
                                         std::size_t n_components) const {
  std::vector<SparseMap::Term> terms;
  for (std::size_t i = 0; i < targets.n_rows; ++i)
    add_weights(targets.row(i), i, terms);
  const std::size_t n_terms = terms.size();
  terms.reserve(n_components * n_terms);
  for (std::size_t c = 1; c < n_components; ++c)
    for (std::size_t k = 0; k < n_terms; ++k)
      terms.push_back(
          {terms[k].row + c * targets.n_rows, terms[k].column + c * size(), terms[k].weight});
  return {n_components * targets.n_rows, n_components * size(), std::move(terms)};
}

Matrix<double> distinct_points(MatrixView<const double> points) {
  const double extent = extent_of(points);
  // The odd factor and the offset keep round coordinates away from the ties of the rounding.
  const double step = std::ldexp(1., std::ilogb(1.37 * (extent > 0 ? extent : 1)) - 30);
  std::vector<Triple> triples(points.n_rows);
  for (std::size_t i = 0; i < points.n_rows; ++i)
    for (std::size_t d = 0; d < points.n_columns; ++d)
      triples[i][d] = step * std::floor(points(i, d) / step + 0.4142);
  std::ranges::sort(triples);
  triples.erase(std::unique(triples.begin(), triples.end()), triples.end());
  return Matrix<double>(
      MatrixView<const double>{triples[0].data(), triples.size(), points.n_columns, 3});
}

Matrix<double> spread_points(MatrixView<const double> points, std::size_t count) {
  if (points.n_rows <= count)
    return Matrix<double>(points);
  std::vector<Triple> triples(points.n_rows);
  for (std::size_t i = 0; i < triples.size(); ++i)
    triples[i] = padded(points.row(i));
  std::vector<double> gaps(triples.size(), std::numeric_limits<double>::max());
  Matrix<double> chosen(count, points.n_columns);
  for (std::size_t k = 0, next = 0; k < count; ++k) {
    assign(chosen.view().rows(k, 1), points.rows(next, 1));
    const Triple last = triples[next];
    double widest = 0;
    for (std::size_t i = 0; i < gaps.size(); ++i) {
      gaps[i] = std::min(gaps[i], squared_distance(triples[i], last));
      // A margin, so that rounding does not decide among points of a regular mesh.
      if (gaps[i] > widest) {
        widest = gaps[i] * (1 + 1e-6);
        next = i;
      }
    }
  }
  return chosen;
}

} // namespace UQDeepONet
