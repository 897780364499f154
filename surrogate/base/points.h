#pragma once

#include <uqdeeponet/surrogate/base/matrix.h>

#include <string>

namespace UQDeepONet {

struct Axis {
  std::string name;
  std::vector<double> coordinates;

  std::size_t size() const { return coordinates.size(); }
  bool operator==(const Axis &other) const {
    return name == other.name && coordinates == other.coordinates;
  }
};

/// `n` evenly spaced coordinates, both ends included.
Axis uniform_axis(std::string name, std::size_t n, double first = 0, double last = 1);

/// Where a function is known: the tensor grid of the axes, last axis fastest, or scattered points,
/// for which each axis lists one coordinate per point.
struct Points {
  std::vector<Axis> axes;
  bool scattered = false;

  /// If the points came from a file that arranges them otherwise, or has more: its axes, and each
  /// point's place among its values. Queries and results then keep the file's arrangement.
  std::vector<Axis> file_axes = {};
  bool file_is_scattered = false;
  std::vector<std::size_t> places = {};

  Points file_grid() const { return places.empty() ? *this : Points{file_axes, file_is_scattered}; }
  std::size_t place(std::size_t point) const { return places.empty() ? point : places[point]; }

  std::size_t dimension() const { return axes.size(); }
  std::size_t size() const;

  /// The array shape of a function on these points.
  std::vector<std::size_t> shape() const;

  /// One row per point.
  Matrix<double> coordinates() const;

  bool operator==(const Points &other) const {
    return axes == other.axes && scattered == other.scattered;
  }
};

/// One point per row, on the axes x, y and z.
Points scattered_points(MatrixView<const double> rows);

} // namespace UQDeepONet
