#pragma once

#include <uqdeeponet/plugin/samples/solved_set.h>
#include <uqdeeponet/surrogate/gate/bands.h>
#include <uqdeeponet/surrogate/gate/calibration.h>

namespace UQDeepONet {

/// The meshes that a calibration speaks for. The mesh is part of the input: samples on one mesh
/// cover that mesh, and samples whose mesh kept changing cover meshes of their sizes.
struct MeshCover {
  bool varied = false;
  std::uint64_t signature = 0;
  std::uint64_t fewest_cells = 0;
  std::uint64_t most_cells = 0;

  /// Unless the meshes varied, it is the last one.
  static MeshCover of(const std::vector<MeshMark> &marks);

  bool holds(const MeshMark &mesh) const {
    return varied ? mesh.n_cells >= fewest_cells && mesh.n_cells <= most_cells
                  : mesh.signature == signature;
  }
};

/// How a model did on samples that it never saw. It yields a gate for any promise, without a solve.
struct CalibrationRecord {
  std::vector<Outcome> outcomes;
  /// This calibration's part of 1 - Confidence, if it was one of several looks.
  double share = 1;
  MeshCover meshes = {};
  Bands bands = {};

  Gate gate(const Promise &promise) const { return calibrate(outcomes, promise.with_share(share)); }
  std::string advice(const Promise &promise) const {
    return advise(outcomes, promise.with_share(share));
  }

  /// The share of the outcomes that the gate accepts.
  double acceptance(const Gate &gate) const;
};

/// How the model does on each sample, by the code that answers queries.
std::vector<Outcome> try_on(const CompiledModel &model, const SolvedSet &set);

CalibrationRecord calibrate_on(const CompiledModel &model, SolvedSet set, double share);

} // namespace UQDeepONet
