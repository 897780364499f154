#include <uqdeeponet/plugin/pipeline/rank_correlation.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace UQDeepONet {
namespace {

/// Ranks about their mean; ties share theirs.
std::vector<double> centred_ranks(const std::vector<double> &values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const double value : values) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    ranks.push_back(static_cast<double>((first - sorted.begin()) - (sorted.end() - last)));
  }
  return ranks;
}

} // namespace

double rank_correlation_of(const std::vector<double> &x, const std::vector<double> &y) {
  const auto dot = [](const std::vector<double> &a, const std::vector<double> &b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.);
  };
  const std::vector<double> a = centred_ranks(x);
  const std::vector<double> b = centred_ranks(y);
  return dot(a, b) == 0 ? 0 : dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
}

} // namespace UQDeepONet
