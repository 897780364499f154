#pragma once

#include <uqdeeponet/surrogate/base/matrix.h>

#include <string>

namespace UQDeepONet {

/// Figures that one call of gnuplot draws. Its language can run commands, so a script must hold no
/// text of a user's but through label().
class Gnuplot {
public:
  /// Adds a table, and returns the name by which scripts plot it. A blank line follows every
  /// `block` rows, if that is not zero.
  std::string table(const Matrix<double> &rows, std::size_t block = 0);

  void figure(int width, int height, const std::string &commands);

  /// Quoted, and reduced to letters, digits and spaces.
  static std::string label(const std::string &words);

  /// One PNG for each figure. Throws if gnuplot is missing or fails.
  std::vector<std::string> draw() const;

private:
  std::string script;
  std::size_t n_tables = 0;
  std::size_t n_figures = 0;
};

} // namespace UQDeepONet
