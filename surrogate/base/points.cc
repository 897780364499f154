#include <uqdeeponet/surrogate/base/points.h>

namespace UQDeepONet {

Axis uniform_axis(std::string name, std::size_t n, double first, double last) {
  Axis axis{std::move(name), std::vector<double>(n, first)};
  for (std::size_t i = 1; i < n; ++i)
    axis.coordinates[i] += (last - first) * static_cast<double>(i) / static_cast<double>(n - 1);
  return axis;
}

Points scattered_points(MatrixView<const double> rows) {
  Points points{{}, true};
  for (std::size_t d = 0; d < rows.n_columns; ++d) {
    points.axes.push_back({d < 3 ? std::string(1, "xyz"[d]) : "x" + std::to_string(d + 1),
                           std::vector<double>(rows.n_rows)});
    for (std::size_t i = 0; i < rows.n_rows; ++i)
      points.axes[d].coordinates[i] = rows(i, d);
  }
  return points;
}

std::size_t Points::size() const {
  std::size_t count = 1;
  for (const Axis &axis : axes)
    count = scattered ? axis.size() : count * axis.size();
  return count;
}

std::vector<std::size_t> Points::shape() const {
  if (scattered)
    return {size()};
  std::vector<std::size_t> sizes;
  sizes.reserve(axes.size());
  for (const Axis &axis : axes)
    sizes.push_back(axis.size());
  return sizes;
}

Matrix<double> Points::coordinates() const {
  Matrix<double> table(size(), dimension());
  for (std::size_t point = 0; point < table.n_rows(); ++point) {
    std::size_t rest = point;
    for (std::size_t d = dimension(); d-- > 0;) {
      table(point, d) = axes[d].coordinates[rest % axes[d].size()];
      if (!scattered)
        rest /= axes[d].size();
    }
  }
  return table;
}

} // namespace UQDeepONet
