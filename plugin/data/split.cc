#include <uqdeeponet/plugin/data/split.h>
#include <uqdeeponet/surrogate/base/index_range.h>
#include <uqdeeponet/surrogate/base/random.h>
#include <uqdeeponet/surrogate/base/require.h>

namespace UQDeepONet {
namespace {

SolvedSet copy_of_rows(const SolvedSet &all, Span<const std::size_t> rows) {
  const auto picked = [&](const Matrix<double> &from) {
    Matrix<double> to(rows.size(), from.n_columns());
    for (std::size_t i = 0; i < rows.size(); ++i)
      assign(to.view().rows(i, 1), from.view().rows(rows[i], 1));
    return to;
  };
  SolvedSet part;
  part.samples = {picked(all.samples.inputs), picked(all.samples.outputs),
                  picked(all.samples.points)};
  for (const std::size_t row : rows)
    part.notes.push_back(all.notes[row]);
  return part;
}

/// The sizes of the three sets. What is not set takes its share of what is left.
std::array<std::size_t, 3> split_sizes(const Settings &settings, std::size_t n,
                                       bool has_test_files) {
  std::array<std::size_t, 3> sizes = {
      {settings.n_training, settings.n_calibration, settings.n_test}};
  std::array<bool, 3> given = settings.counts_given;
  if (has_test_files) {
    sizes[2] = 0;
    given[2] = true;
  }
  std::size_t asked = 0;
  for (std::size_t s = 0; s < 3; ++s)
    asked += given[s] ? sizes[s] : 0;
  UQDEEPONET_REQUIRE(asked <= n, "Subsection Samples asks for {} samples, and the files hold {}.",
                     asked, n);
  std::size_t left = n - asked;
  if (!given[2])
    left -= sizes[2] = given[0] ? divide_up(left, given[1] ? 1 : 2) : divide_up(left, 10);
  // Enough to certify a gate, where the data can spare that; else enough for the bands.
  const std::size_t fewest = fewest_outcomes(settings.gate.promise) * 21 / 20;
  if (!given[1])
    left -= sizes[1] =
        given[0] ? left
                 : std::max(4 * fewest <= left ? fewest : std::min<std::size_t>(20, left / 4),
                            left / 10);
  if (!given[0])
    sizes[0] = left;
  UQDEEPONET_REQUIRE(
      sizes[0] >= 4 && (has_test_files || sizes[2] > 0),
      "The files hold {} samples, which leaves too few for training (4) or for testing (1).", n);
  return sizes;
}

} // namespace

std::array<SolvedSet, 3> split_samples(const SolvedSet &all, const Settings &settings,
                                       bool shuffles, bool has_test_files) {
  std::vector<std::size_t> order = index_range(0, all.size());
  for (std::size_t i = order.size(); shuffles && i > 1; --i)
    std::swap(order[i - 1], order[RandomKey(settings.seed, Stream::inputs)[i].below(to_int(i))]);
  const std::array<std::size_t, 3> sizes = split_sizes(settings, all.size(), has_test_files);
  std::array<SolvedSet, 3> sets;
  for (std::size_t s = 0, first = 0; s < 3; first += sizes[s++])
    sets[s] = copy_of_rows(all, {order.data() + first, sizes[s]});
  return sets;
}

} // namespace UQDeepONet
