#pragma once

#include <uqdeeponet/surrogate/model/model.h>
#include <uqdeeponet/surrogate/recipes/settings.h>
#include <uqdeeponet/surrogate/training/train.h>

namespace UQDeepONet {

/// Trains an ensemble on the samples, of which the last ones form the validation split, and reduces
/// it for the layout's output points. Collective over the team; every rank gets the same model.
/// Given a `present` model of this layout, training starts from its weights, in bases that are
/// fitted anew.
Model build_model(const Samples &samples, const Layout &layout, const SurrogateSettings &settings,
                  const Resources &resources, Progress &progress, const Model *present = nullptr);

} // namespace UQDeepONet
