#pragma once

#include <uqdeeponet/surrogate/evaluation/compiled_model.h>

namespace UQDeepONet {

/// The model's ungated answer to one sample, at that sample's points. If it has its own, the answer
/// is interpolated from the layout's grid, as a user would do it.
struct Comparison {
  Comparison(const CompiledModel &model, const Samples &samples, std::size_t row,
             bool with_deviation);

  Assessment assessment;
  std::vector<double> mean;
  std::vector<double> deviation;
  Span<const double> truth;
};

} // namespace UQDeepONet
