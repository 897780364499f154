#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/base/sparse_map.h>

#include <algorithm>
#include <limits>
#include <numeric>

namespace UQDeepONet {

SparseMap::SparseMap(std::size_t n_rows, std::size_t n_columns, std::vector<Term> terms)
    : width(n_columns), starts(n_rows + 1) {
  UQDEEPONET_REQUIRE(n_columns <= std::numeric_limits<std::uint32_t>::max(),
                     "A field has {} values, and the limit is 2^32 - 1.", n_columns);
  const auto place = [](const Term &term) { return std::pair(term.row, term.column); };
  const auto before = [&](const Term &a, const Term &b) { return place(a) < place(b); };
  if (!std::ranges::is_sorted(terms, before))
    std::ranges::stable_sort(terms, before);
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (i > 0 && place(terms[i]) == place(terms[i - 1])) {
      weights.back() += terms[i].weight;
      continue;
    }
    ++starts[terms[i].row + 1];
    columns.push_back(static_cast<std::uint32_t>(terms[i].column));
    weights.push_back(terms[i].weight);
  }
  selects = std::all_of(starts.begin() + 1, starts.end(), [](std::size_t n) { return n == 1; }) &&
            std::ranges::all_of(weights, [](double w) { return w == 1; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
}

SparseMap SparseMap::identity(std::size_t n) {
  std::vector<Term> terms(n);
  for (std::size_t i = 0; i < n; ++i)
    terms[i] = {i, i, 1};
  return {n, n, std::move(terms)};
}

void SparseMap::apply(Span<const double> from, Span<double> to) const {
  const std::size_t n = n_rows();
  if (selects) {
    for (std::size_t row = 0; row < n; ++row)
      to[row] = from[columns[row]];
    return;
  }
  for (std::size_t row = 0; row < n; ++row) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t k = starts[row]; k < starts[row + 1]; ++k)
      sum += weights[k] * from[columns[k]];
    to[row] = sum;
  }
}

void SparseMap::apply_transposed(Span<const double> from, Span<double> to) const {
  std::ranges::fill(to, 0.);
  for (std::size_t row = 0; row < n_rows(); ++row)
    for (std::size_t k = starts[row]; k < starts[row + 1]; ++k)
      to[columns[k]] += weights[k] * from[row];
}

std::size_t SparseMap::dominant_column(std::size_t row) const {
  const double *first = weights.data() + starts[row];
  const double *end = weights.data() + starts[row + 1];
  return first == end ? width : columns[std::max_element(first, end) - weights.data()];
}

SparseMap SparseMap::after(const SparseMap &first) const {
  std::vector<Term> terms;
  std::vector<double> sums(first.width);
  std::vector<std::uint32_t> touched;
  for (std::size_t row = 0; row < n_rows(); ++row) {
    for (std::size_t k = starts[row]; k < starts[row + 1]; ++k)
      for (std::size_t j = first.starts[columns[k]]; j < first.starts[columns[k] + 1]; ++j) {
        touched.push_back(first.columns[j]);
        sums[first.columns[j]] += weights[k] * first.weights[j];
      }
    std::ranges::sort(touched);
    for (const std::uint32_t column : touched) {
      if (sums[column] != 0)
        terms.push_back({row, column, sums[column]});
      sums[column] = 0;
    }
    touched.clear();
  }
  return {n_rows(), first.width, std::move(terms)};
}

} // namespace UQDeepONet
