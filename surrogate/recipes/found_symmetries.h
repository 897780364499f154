#pragma once

#include <uqdeeponet/surrogate/recipes/build_model.h>

namespace UQDeepONet {

/// build_model() for data whose maker declared no symmetries. It tries mirrors, rolls and swaps of
/// the axes that one input function and one output share, and trains on the moved samples too if a
/// pilot finds that the validation split gains from them.
Model build_model_finding_symmetries(const Samples &samples, const Layout &layout,
                                     const SurrogateSettings &settings, const Resources &resources,
                                     Progress &progress);

} // namespace UQDeepONet
