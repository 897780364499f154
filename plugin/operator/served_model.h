#pragma once

#include <uqdeeponet/plugin/files/model_file.h>
#include <uqdeeponet/plugin/operator/gate_settings.h>

#include <algorithm>

namespace UQDeepONet {

/// A model with its gates, as queries see it. It never changes: a query keeps the one with which it
/// began, so a swap cannot pair a model with another's threshold.
struct ServedModel {
  struct MeshGate {
    MeshGate(const CalibrationRecord &record, const Promise &promise)
        : meshes(record.meshes), gate(record.gate(promise)), bands(record.bands),
          acceptance(record.acceptance(gate)),
          advice(gate.certified() ? "" : "The gate accepts nothing. " + record.advice(promise)) {}

    MeshCover meshes;
    Gate gate;
    Bands bands;
    double acceptance;
    std::string advice;
  };

  ServedModel(StoredModel stored, const Promise &promise)
      : compiled(std::make_shared<const CompiledModel>(std::move(stored.model))),
        made_with(std::move(stored.made_with)), n_gathered(stored.n_gathered),
        gates{std::make_shared<const MeshGate>(stored.calibration, promise)} {}

  /// Null if no calibration covers the mesh.
  const MeshGate *gate_for(const MeshMark &mesh) const {
    const auto found =
        std::ranges::find_if(gates, [&](const auto &gate) { return gate->meshes.holds(mesh); });
    return found == gates.end() ? nullptr : found->get();
  }

  std::shared_ptr<const CompiledModel> compiled;
  Fingerprint made_with;
  std::size_t n_gathered;
  std::vector<std::shared_ptr<const MeshGate>> gates;
};

} // namespace UQDeepONet
