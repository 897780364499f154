#include <uqdeeponet/plugin/learning/calibration_record.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/evaluation/comparison.h>

#include <algorithm>

namespace UQDeepONet {

MeshCover MeshCover::of(const std::vector<MeshMark> &marks) {
  if (marks.empty())
    return {};
  MeshCover cover{false, marks.back().signature, marks[0].n_cells, marks[0].n_cells};
  std::size_t n_changes = 0;
  for (std::size_t i = 1; i < marks.size(); ++i) {
    n_changes += marks[i].signature == marks[i - 1].signature ? 0 : 1;
    cover.fewest_cells = std::min(cover.fewest_cells, marks[i].n_cells);
    cover.most_cells = std::max(cover.most_cells, marks[i].n_cells);
  }
  cover.varied = n_changes >= 20;
  return cover;
}

double CalibrationRecord::acceptance(const Gate &gate) const {
  const auto n_accepted = std::ranges::count_if(outcomes, [&](const Outcome &one) {
    return gate.decide(one.assessment) == Reason::accepted;
  });
  return static_cast<double>(n_accepted) / std::max(static_cast<double>(outcomes.size()), 1.);
}

std::vector<Outcome> try_on(const CompiledModel &model, const SolvedSet &set) {
  const Samples &samples = set.samples;
  std::vector<Outcome> outcomes(samples.size());
  parallel_for("outcomes", samples.size(), [&](std::size_t i) {
    Comparison found(model, samples, i, false);
    const SolveNotes &notes = set.notes[i];
    found.assessment.guards[Guard::detail] = notes.detail;
    outcomes[i] = {found.assessment,
                   notes.failed || !std::isfinite(found.assessment.score)
                       ? std::numeric_limits<double>::infinity()
                       : model.model().error(found.mean, found.truth) + notes.transfer_error};
  });
  return outcomes;
}

CalibrationRecord calibrate_on(const CompiledModel &model, SolvedSet set, double share) {
  std::vector<MeshMark> marks;
  marks.reserve(set.notes.size());
  for (const SolveNotes &notes : set.notes)
    marks.push_back(notes.mesh);
  const MeshCover meshes = MeshCover::of(marks);
  std::vector<std::size_t> covered;
  for (std::size_t i = 0; i < marks.size(); ++i)
    if (meshes.holds(marks[i]))
      covered.push_back(i);
  set.keep(covered);

  std::vector<Outcome> outcomes = try_on(model, set);
  set.drop_failures();
  return {std::move(outcomes), share, meshes, calibrate_bands(model, set.samples)};
}

} // namespace UQDeepONet
