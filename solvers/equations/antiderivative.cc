#include <uqdeeponet/solvers/equations/antiderivative.h>
#include <uqdeeponet/solvers/equations/arguments.h>
#include <uqdeeponet/surrogate/base/require.h>

namespace UQDeepONet {

Antiderivative::Antiderivative(const Parameters &parameters) : parameters(parameters) {
  UQDEEPONET_REQUIRE(parameters.n_points >= 4 && parameters.length > 0,
                     "The antiderivative needs at least 4 points and a positive length.");
}

Layout Antiderivative::layout() const {
  const Points points{{uniform_axis("x", parameters.n_points, 0, parameters.length)}};
  return {{{"u", points}}, points};
}

void Antiderivative::solve(Span<const double> u, Span<double> s) const {
  const std::size_t n = parameters.n_points;
  check_arguments("antiderivative", u, n, s, n);
  const double weight = parameters.length / static_cast<double>(n - 1) / 24;
  s[0] = 0;
  s[1] = weight * (9 * u[0] + 19 * u[1] - 5 * u[2] + u[3]);
  double sum = s[1];
  for (std::size_t i = 2; i + 1 < n; ++i) {
    sum += weight * (13 * (u[i - 1] + u[i]) - u[i - 2] - u[i + 1]);
    s[i] = sum;
  }
  s[n - 1] = sum + weight * (9 * u[n - 1] + 19 * u[n - 2] - 5 * u[n - 3] + u[n - 4]);
  UQDEEPONET_REQUIRE(std::isfinite(s[n - 1]), "The antiderivative overflows.");
}

} // namespace UQDeepONet
