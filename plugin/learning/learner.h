#pragma once

#include <uqdeeponet/plugin/learning/gathered_solves.h>
#include <uqdeeponet/plugin/operator/served_model.h>

#include <atomic>

namespace UQDeepONet {

/// Turns gathered solves into new gates and models, when the time has come.
class Learner {
public:
  /// How the operator is doing.
  struct Situation {
    std::shared_ptr<const ServedModel> served;
    /// Of the latest query.
    MeshMark mesh;
    /// Since the last change of model or gate, or since refusals began to surge.
    double acceptance = 0;
    bool gate_is_open = false;
  };

  /// Without `on_its_own`, it retrains unasked only if `Retrain after` is set.
  Learner(const Problem &problem, bool on_its_own, Progress &progress);

  GatheredSolves &solves() { return gathered; }

  /// Earlier solves are no longer typical of the queries.
  void mark_turn() { turned = true; }

  /// Whether only a lack of unbiased solves holds up a retraining.
  bool is_waiting() const { return waiting; }

  /// Calibrates for a new mesh or retrains, if that is due. Null if there is nothing new to serve.
  /// One thread at a time may call this and the next.
  std::shared_ptr<const ServedModel> advance(const Situation &now);

  /// Also stores the model. Throws if there is too little to learn from, and rather than replace an
  /// open gate by a closed one. No solve before position `first` calibrates.
  std::shared_ptr<const ServedModel> retrain(const Situation &now, double share = 1,
                                             std::size_t first = 0);

private:
  std::shared_ptr<const ServedModel> calibrate_for_mesh(const ServedModel &served);

  const Problem &problem;
  bool on_its_own;
  Progress &progress;
  GatheredSolves gathered;
  /// Automatic retraining looks at the solves from this position on.
  std::size_t first_typical = 0;
  /// No look is worth its time before this many solves are there.
  std::size_t next_look = 0;
  /// Automatic retrainings in a row that certified nothing, and that left acceptance low.
  unsigned n_uncertified = 0;
  unsigned n_disappointments = 0;
  std::atomic<bool> turned = false;
  std::atomic<bool> waiting = false;
};

} // namespace UQDeepONet
