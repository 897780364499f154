#include <uqdeeponet/plugin/mpi/deal_out.h>
#include <uqdeeponet/plugin/samples/sampling.h>
#include <uqdeeponet/surrogate/base/capture_error.h>

#include <cstring>
#include <format>
#include <unordered_map>

namespace UQDeepONet {
namespace {

/// A job's row is its notes, then its input, then its output.
constexpr std::size_t n_note_values = divide_up(sizeof(SolveNotes), sizeof(double));

/// Fills in what is stored, and marks those rows.
std::vector<char> read_stored(const SampleStore &store, const std::vector<std::size_t> &indices,
                              SolvedSet &set) {
  std::unordered_map<std::size_t, std::size_t> rows;
  for (std::size_t row = 0; row < indices.size(); ++row)
    rows[indices[row]] = row;
  std::vector<char> stored(indices.size());
  store.read([&](const SampleStore::Sample &sample) {
    if (const auto found = rows.find(sample.index); found != rows.end()) {
      set.set(found->second, sample.input, sample.output, sample.notes);
      stored[found->second] = 1;
    }
  });
  return stored;
}

} // namespace

SampleStore store_of(const Problem &problem, SampleSet set) {
  return {problem.output_directory(), problem.sampling(), set_names[static_cast<std::size_t>(set)],
          problem.layout};
}

SolvedSet gather_samples(const Problem &problem, SampleSet set,
                         const std::vector<std::size_t> &indices, const Ranks &ranks,
                         Progress &progress, SamplingTally &tally) {
  if (problem.data)
    return (*problem.data)[static_cast<std::size_t>(set)];
  const Stopwatch watch;
  SolvedSet result(problem.layout, ranks.is_root() ? indices.size() : 0);
  SampleStore store = store_of(problem, set);
  std::vector<char> stored =
      ranks.is_root() ? read_stored(store, indices, result) : std::vector<char>(indices.size());
  ranks.broadcast(Span<char>(stored));
  std::vector<std::size_t> missing;
  for (std::size_t row = 0; row < stored.size(); ++row)
    if (stored[row] == 0)
      missing.push_back(row);
  if (!missing.empty())
    progress.begin(std::format("Solving {} {} samples", missing.size(),
                               set_names[static_cast<std::size_t>(set)]),
                   static_cast<double>(missing.size()));

  const std::size_t n_inputs = problem.layout.n_inputs();
  const std::size_t n_outputs = problem.layout.n_outputs();
  const auto input_of = [&](auto row) { return row.subspan(n_note_values, n_inputs); };
  const auto output_of = [&](auto row) { return row.subspan(n_note_values + n_inputs, n_outputs); };
  const SolverRunner &runner = problem.source->runner();
  std::mutex mutex;
  Jobs jobs{missing.size(), n_note_values + n_inputs + n_outputs, runner.n_workers(), {}, {}};
  jobs.run = [&](std::size_t first, MatrixView<double> rows) {
    progress.allow_stop();
    runner.for_each(rows.n_rows, [&](std::size_t i) {
      const Span<double> row = rows.row(i);
      SolveNotes notes;
      const std::string failure =
          problem.source->solve({problem.settings.seed, set, indices[missing[first + i]]},
                                input_of(row), output_of(row), notes);
      notes.failed = !failure.empty();
      notes.input_hash = hash_of(input_of(row));
      std::memcpy(row.data(), &notes, sizeof(notes));
      if (const std::lock_guard lock(mutex); tally.a_failure.empty())
        tally.a_failure = failure;
    });
  };
  jobs.receive = [&](std::size_t job, Span<const double> row) {
    SampleStore::Sample sample{indices[missing[job]], input_of(row), output_of(row), {}};
    std::memcpy(static_cast<void *>(&sample.notes), row.data(), sizeof(SolveNotes));
    result.set(missing[job], sample.input, sample.output, sample.notes);
    if (!sample.notes.failed) {
      store.add(sample);
      ++tally.n_solved;
    }
    progress.advance(1);
  };
  try {
    deal_out(ranks, jobs);
  } catch (...) {
    // The first error is the one to report.
    std::ignore = capture_error([&] { store.flush(); });
    throw;
  }
  store.flush();
  tally.a_failure = ranks.first_message(tally.a_failure);
  tally.seconds += watch.seconds();
  return result;
}

} // namespace UQDeepONet
