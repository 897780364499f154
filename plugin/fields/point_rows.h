#pragma once

// deal.II's points as plain coordinates.

#include <uqdeeponet/surrogate/base/matrix.h>

#include <deal.II/base/point.h>

namespace UQDeepONet {

template <int dim>
std::array<double, dim> coordinates_of(const dealii::Point<dim> &point) {
  std::array<double, dim> coordinates = {};
  for (unsigned d = 0; d < dim; ++d)
    coordinates[d] = point[d];
  return coordinates;
}

template <int dim>
void append_point(std::vector<double> &coordinates, const dealii::Point<dim> &point) {
  for (unsigned d = 0; d < dim; ++d)
    coordinates.push_back(point[d]);
}

template <int dim>
dealii::Point<dim> point_at(const double *coordinates) {
  dealii::Point<dim> point;
  for (unsigned d = 0; d < dim; ++d)
    point[d] = coordinates[d];
  return point;
}

template <int dim>
Matrix<double> rows_of(const std::vector<dealii::Point<dim>> &points) {
  Matrix<double> rows(0, dim);
  for (const dealii::Point<dim> &point : points)
    rows.append_row(coordinates_of(point));
  return rows;
}

} // namespace UQDeepONet
