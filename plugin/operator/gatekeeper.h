#pragma once

#include <uqdeeponet/plugin/learning/learner.h>
#include <uqdeeponet/plugin/operator/answer.h>
#include <uqdeeponet/plugin/operator/auditor.h>
#include <uqdeeponet/plugin/operator/solver_runner.h>

namespace UQDeepONet {

/// Where answers go, one row per query. The last two may be empty, to skip their cost.
struct AnswerFields {
  MatrixView<double> means;
  /// The ensemble's pointwise standard deviation.
  MatrixView<double> deviations = {};
  /// Half the width of the conformal band.
  MatrixView<double> bands = {};

  AnswerFields row(std::size_t i) const {
    const auto of = [i](MatrixView<double> all) { return all.empty() ? all : all.rows(i, 1); };
    return {of(means), of(deviations), of(bands)};
  }
};

/// How a model came into use.
enum class Start {
  /// For one file of queries.
  file,
  /// Into a running program, where it learns on its own: from disk, or right from its training.
  loaded,
  trained
};

/// Decides who answers each query, audits the answers, and learns from the solves. It leaves the
/// solver to its callers. Any number of threads may share it.
class Gatekeeper {
public:
  struct Decision {
    /// The solver has to answer unless `used_surrogate`.
    Answer answer;
    std::shared_ptr<const ServedModel> served;
    Mode mode = Mode::solver;
    /// Whether the gate would have let the surrogate answer.
    bool passed = false;
    bool unbiased = true;
  };

  /// One mode and one model for a run of queries, which makes their answers one continuous map.
  struct Pin {
    Mode mode = Mode::solver;
    std::shared_ptr<const ServedModel> served;
  };

  Gatekeeper(Problem problem, std::optional<StoredModel> stored, Start start,
             std::shared_ptr<Progress> progress = std::make_shared<Progress>());
  ~Gatekeeper();
  Gatekeeper(const Gatekeeper &) = delete;
  Gatekeeper &operator=(const Gatekeeper &) = delete;

  const Problem &problem() const { return given; }

  /// Null while there is no model.
  std::shared_ptr<const ServedModel> served() const;

  /// Fills the fields if the surrogate answers. Of the notes it reads the detail and the mesh.
  Decision decide(Span<const double> input, const SolveNotes &notes, const AnswerFields &fields,
                  const Pin *pin = nullptr);

  /// The same for each row, in parallel. Calls `solve(row, decision)`, which has to record, for
  /// those that the solver answers. If the alarm rings meanwhile, that is all of them.
  std::vector<Decision> decide(MatrixView<const double> inputs, Span<const SolveNotes> notes,
                               const AnswerFields &fields, const SolverRunner &runner,
                               const std::function<void(std::size_t, Decision &)> &solve,
                               const Pin *pin = nullptr);

  /// Hears the solver's answer, or in the notes of its failure.
  void record(const Decision &decision, Span<const double> input, Span<const double> output,
              SolveNotes notes);

  /// Counts a query that could not be put to the model.
  void count_bypass(Reason reason, const std::string &notice);

  /// Call it after solves, outside of parallel work. Other threads go on with the present model.
  void learn_if_due();
  void retrain();

  GateCounters counters() const;

  /// Writes the solves that are still in memory, and the counters into summary.json.
  void save();

private:
  Decision begin(const Pin *pin) const;
  Gate field_gate(const Decision &decision, const ServedModel::MeshGate *gate) const;
  void judge(Decision &decision, Span<const double> input, const SolveNotes &notes,
             Assessment assessment);
  bool reconsider(Decision &decision);
  void fill_bands(const Decision &decision, const MeshMark &mesh, const AnswerFields &fields) const;
  Learner::Situation situation() const;
  void serve(std::shared_ptr<const ServedModel> next, double seconds);
  void announce(const std::string &notice);

  Problem given;
  const GateSettings &settings;
  std::shared_ptr<Progress> progress;
  Learner learner;
  std::mutex learning;
  /// Cleared when solves cannot be stored.
  std::atomic<bool> keeps_solves;

  /// Guards all below.
  mutable std::mutex mutex;
  std::shared_ptr<const ServedModel> current;
  Auditor auditor;
  GateCounters counts;
  std::size_t n_tosses = 0;
  MeshMark latest_mesh;
  /// Since the last change of model or gate, or since refusals began to surge.
  double n_recent = 0;
  double n_recent_passed = 0;
  double n_spared = 0;
  double n_solves = 0;
  double solve_seconds = 0;
  double own_seconds = 0;
};

} // namespace UQDeepONet
