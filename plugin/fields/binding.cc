#include <uqdeeponet/plugin/fields/binding.h>
#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/random.h>

#include <cstring>
#include <limits>

namespace UQDeepONet {
namespace {

SparseMap patch_means_of(const SparseMap &from_points) {
  const std::size_t n_patches = from_points.n_columns();
  std::vector<double> sizes(n_patches + 1);
  for (std::size_t entry = 0; entry < from_points.n_rows(); ++entry)
    ++sizes[from_points.dominant_column(entry)];
  std::vector<SparseMap::Term> terms;
  for (std::size_t entry = 0; entry < from_points.n_rows(); ++entry)
    if (const std::size_t patch = from_points.dominant_column(entry);
        sizes[patch] > 1 && patch < n_patches) {
      const double sign = RandomKey(0, Stream::sketch)[entry].below(2) == 0 ? 1 : -1;
      terms.push_back({2 * patch, entry, 1 / sizes[patch]});
      terms.push_back({2 * patch + 1, entry, sign / sizes[patch]});
    }
  return {2 * n_patches, from_points.n_rows(), std::move(terms)};
}

} // namespace

Bound::Bound(const Space &space, std::shared_ptr<const ScatteredPoints> model_points,
             bool is_result)
    : Transfer(space.transfer(model_points.get())), ranks(space.ranks()),
      n_components(space.n_components()), points(std::move(model_points)),
      from_points(points ? from_sites.after(points->interpolation(sites, n_components))
                         : from_sites) {
  if (points && !is_result) {
    patch_means = patch_means_of(from_points);
    expected_means = patch_means.after(from_points);
  }
  space.visit_state([&](const void *bytes, std::size_t count) {
    state.insert(state.end(), static_cast<const char *>(bytes),
                 static_cast<const char *>(bytes) + count);
  });
}

bool Bound::is_current(const Space &space) const {
  struct {
    Span<const char> rest;
    bool same;
  } seen{state, true};
  space.visit_state([&seen](const void *bytes, std::size_t count) {
    seen.same = seen.same && count <= seen.rest.size() &&
                (count == 0 || std::memcmp(bytes, seen.rest.data(), count) == 0);
    if (seen.same)
      seen.rest = seen.rest.subspan(count, seen.rest.size() - count);
  });
  return seen.same && seen.rest.empty();
}

void Bound::gather(std::vector<double> &places) const {
  if (ranks.size() == 1 || !points)
    return;
  std::vector<double> entries(n_entries);
  for (const Slot &slot : owned)
    entries[slot.entry] = places[slot.place];
  ranks.merge(Span<double>(entries));
  places = std::move(entries);
}

void Bound::scatter(std::vector<double> &entries, Constraining how) const {
  constrain(entries, how);
  if (!has_local_places)
    return;
  std::vector<double> places(n_places);
  for (const Slot &slot : held)
    places[slot.place] = entries[slot.entry];
  entries = std::move(places);
}

double Bound::detail(Span<const double> entries, Span<const double> values) const {
  if (!std::isfinite(norm(entries)))
    return std::numeric_limits<double>::infinity();
  if (!points)
    return 0;
  thread_local std::vector<double> means;
  thread_local std::vector<double> expected;
  means.resize(patch_means.n_rows());
  expected.resize(means.size());
  patch_means.apply(entries, means);
  expected_means.apply(values, expected);

  double worst = 0;
  const std::size_t n = points->size();
  for (std::size_t c = 0; c < n_components; ++c) {
    double gap = 0;
    for (std::size_t k = 2 * c * n; k < 2 * (c + 1) * n; ++k)
      gap = std::max(gap, std::abs(means[k] - expected[k]));
    const auto [low, high] = std::minmax_element(&values[c * n], &values[c * n] + n);
    // The last term keeps the rounding of a constant from counting.
    const double range = *high - *low + gap + 1e-4 * std::abs(*high);
    worst = std::max(worst, gap > 0 ? gap / range : 0);
  }
  return worst;
}

double Bound::received_error(Span<const double> values, Span<const double> true_entries,
                             double least_root_mean_square) const {
  std::vector<double> received(n_entries);
  from_points.apply(values, received);
  constrain(received, Constraining::fully);
  std::vector<double> errors(n_components);
  std::vector<double> sizes(n_components);
  std::vector<double> floors(n_components);

  for (std::size_t i = 0; i < n_entries; ++i) {
    errors[components[i]] += (received[i] - true_entries[i]) * (received[i] - true_entries[i]);
    sizes[components[i]] += true_entries[i] * true_entries[i];
    floors[components[i]] += least_root_mean_square * least_root_mean_square;
  }
  double worst = 0;
  for (std::size_t c = 0; c < n_components; ++c)
    if (errors[c] > 0)
      worst = std::max(worst, std::sqrt(errors[c] / std::max(sizes[c], floors[c])));
  return worst;
}

Binding::Binding(std::shared_ptr<const Space> space, Matrix<double> rows, bool is_result)
    : space(std::move(space)),
      points(rows.empty() ? nullptr : std::make_shared<const ScatteredPoints>(std::move(rows))),
      is_result(is_result) {}

std::shared_ptr<const Bound> Binding::now() const {
  std::shared_ptr<const Bound> bound;
  {
    const std::lock_guard lock(mutex);
    bound = latest;
  }
  if (bound && !bound->ranks.any(!bound->is_current(*space)))
    return bound;
  // Outside the lock: deal.II may run tasks here, and TBB may then start another query on this
  // thread.
  bound = std::make_shared<const Bound>(*space, points, is_result);
  const std::lock_guard lock(mutex);
  return latest = bound;
}

} // namespace UQDeepONet
