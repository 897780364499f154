#pragma once

#include <uqdeeponet/surrogate/recipes/plan.h>

namespace UQDeepONet {

/// Makes the plan's members start as the present model's, by folding the change of input and
/// output bases into their first and last layers. New directions start at zero. The plan stays as
/// it is if the settings ask for other networks or more members than the present model has.
void start_from(const Model &present, const Regression &regression, int n_members, Plan &plan);

} // namespace UQDeepONet
