#pragma once

#include <uqdeeponet/plugin/parameters/settings.h>
#include <uqdeeponet/plugin/samples/solved_set.h>

#include <array>

namespace UQDeepONet {

/// The training, calibration and test sets, in the sizes that the settings give or else in shares.
/// With test files, the last is empty.
std::array<SolvedSet, 3> split_samples(const SolvedSet &all, const Settings &settings,
                                       bool shuffles, bool has_test_files);

} // namespace UQDeepONet
