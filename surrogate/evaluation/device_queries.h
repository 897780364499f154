#pragma once

#include <uqdeeponet/surrogate/evaluation/query_frame.h>

#include <memory>

namespace UQDeepONet::internal {

/// CompiledModel::predict with the networks and the fields in Kokkos' default execution space. The
/// model stays there until the first call after its destruction, or until Kokkos ends.
void predict_on_device(const std::shared_ptr<const Model> &model, const QueryFrame &frame,
                       MatrixView<const double> inputs, const Gate &gate,
                       const Predictions &results);

} // namespace UQDeepONet::internal
