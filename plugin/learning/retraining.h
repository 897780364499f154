#pragma once

#include <uqdeeponet/plugin/files/model_file.h>
#include <uqdeeponet/plugin/learning/gathered_solves.h>
#include <uqdeeponet/surrogate/training/train.h>

namespace UQDeepONet {

/// Trains on the solves that succeeded, and marks where the others failed. Collective over the
/// team.
Model fit_model(SolvedSet set, const Problem &problem, const Resources &resources,
                Progress &progress, const Model *present);

/// How many unbiased solves an automatic calibration waits for.
std::size_t wanted_for_calibration(const Settings &settings, double share);

struct Retraining {
  /// Null if there is no model yet.
  const Model *present = nullptr;
  Fingerprint made_with = {};
  /// The present model has seen no gathered solve from this position on.
  std::size_t first_unseen = 0;
  /// Of 1 - Confidence.
  double share = 1;
};

/// A model from the run's training samples and the gathered solves, with a calibration on the
/// latest unbiased solves that no training has seen, or if those are too few on the run's
/// calibration samples. After an alarm only the solves since then count. Throws, before any
/// training, if the samples do not suffice.
StoredModel retrain(const Problem &problem, GatheredSolves &gathered, const Retraining &from,
                    Progress &progress);

} // namespace UQDeepONet
