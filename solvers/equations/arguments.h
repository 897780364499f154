#pragma once

#include <uqdeeponet/surrogate/base/matrix.h>
#include <uqdeeponet/surrogate/base/require.h>

namespace UQDeepONet {

/// What every solver checks first.
inline void check_arguments(const char *solver, Span<const double> input, std::size_t n_inputs,
                            Span<const double> output, std::size_t n_outputs) {
  UQDEEPONET_REQUIRE(input.size() == n_inputs && output.size() == n_outputs,
                     "The {} solver takes {} values to {}, not {} to {}.", solver, n_inputs,
                     n_outputs, input.size(), output.size());
  UQDEEPONET_REQUIRE(all_finite(input), "The input of the {} solver is not finite.", solver);
}

} // namespace UQDeepONet
