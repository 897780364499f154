#pragma once

#include <uqdeeponet/surrogate/model/model.h>

namespace UQDeepONet {

/// Gives each component the cheapest part of its `modes` whose loss vanishes beside the ensemble's
/// own spread on these validation features. The model's coefficients must refer to all the modes.
void compress_outputs(Model &model, const std::vector<Matrix<double>> &modes,
                      MatrixView<const float> features);

} // namespace UQDeepONet
