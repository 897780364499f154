#include <uqdeeponet/plugin/learning/calibration_record.h>
#include <uqdeeponet/plugin/learning/gathered_solves.h>
#include <uqdeeponet/surrogate/base/require.h>

namespace UQDeepONet {

GatheredSolves::GatheredSolves(const Problem &problem)
    : layout(problem.layout),
      store(problem.output_directory(), problem.physics(), "gathered", layout) {}

void GatheredSolves::add(Span<const double> input, Span<const double> output,
                         const SolveNotes &notes) {
  const std::lock_guard lock(mutex);
  if (loaded)
    note(notes);
  store.add({0, input, output, notes});
}

void GatheredSolves::flush() {
  const std::lock_guard lock(mutex);
  store.flush();
}

void GatheredSolves::note(const SolveNotes &notes) {
  if (notes.rang_alarm) {
    first_since_alarm = entries.size();
    had_alarm = true;
    seen.clear();
  }
  const bool is_new = seen.insert(notes.input_hash ^ notes.mesh.signature).second;
  // The audit that rang the alarm is there because it missed.
  entries.push_back({notes.mesh, notes.unbiased && !notes.rang_alarm, !is_new});
}

void GatheredSolves::reload() {
  store.flush();
  entries.clear();
  seen.clear();
  first_since_alarm = 0;
  had_alarm = false;
  store.read([&](const SampleStore::Sample &sample) { note(sample.notes); },
             SampleStore::Extent::notes);
  loaded = true;
}

std::size_t GatheredSolves::refresh() {
  const std::lock_guard lock(mutex);
  reload();
  return entries.size();
}

std::size_t GatheredSolves::size() {
  const std::lock_guard lock(mutex);
  if (!loaded)
    reload();
  return entries.size();
}

GatheredSolves::Survey GatheredSolves::survey(std::size_t first, std::size_t end) {
  const std::lock_guard lock(mutex);
  Survey found{{}, {}, had_alarm};
  std::vector<MeshMark> marks;
  for (std::size_t i = std::max(first, first_since_alarm); i < end; ++i) {
    if (entries[i].repeated)
      continue;
    found.all.push_back(i);
    if (entries[i].unbiased)
      marks.push_back(entries[i].mesh);
  }
  // Only recent changes make the meshes count as varied.
  constexpr std::size_t n_recent = 500;
  marks.erase(marks.begin(), marks.end() - static_cast<long>(std::min(marks.size(), n_recent)));
  const MeshCover cover = MeshCover::of(marks);
  for (const std::size_t i : found.all)
    if (entries[i].unbiased && cover.holds(entries[i].mesh))
      found.unbiased.push_back(i);
  return found;
}

SolvedSet GatheredSolves::read(const std::vector<std::size_t> &positions) {
  const std::lock_guard lock(mutex);
  SolvedSet set(layout, positions.size());
  std::size_t position = 0;
  std::size_t row = 0;
  store.read([&](const SampleStore::Sample &sample) {
    if (row < positions.size() && positions[row] == position)
      set.set(row++, sample.input, sample.output, sample.notes);
    ++position;
  });
  UQDEEPONET_REQUIRE(row == positions.size(),
                     "Stored solves were removed while they were being read.");
  return set;
}

} // namespace UQDeepONet
