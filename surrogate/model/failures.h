#pragma once

#include <uqdeeponet/surrogate/base/matrix.h>

namespace UQDeepONet {

struct Model;

/// Where the solver gave no answer. The networks saw nothing there, and know nothing of the gap.
struct Failures {
  /// Features of the training inputs that failed, and of the others. Both are empty if none failed.
  Matrix<float> failed;
  Matrix<float> solved;

  bool is_nearest(Span<const float> features) const;
};

/// Keeps the last 2,048 rows of each.
Failures locate_failures(const Model &model, MatrixView<const double> failed_inputs,
                         MatrixView<const double> solved_inputs);

} // namespace UQDeepONet
