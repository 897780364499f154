#pragma once

// How a run with a budget of solves grows its training set.

#include <uqdeeponet/plugin/parameters/problem.h>
#include <uqdeeponet/surrogate/evaluation/compiled_model.h>

namespace UQDeepONet {

/// The number of training samples in each round. Without a budget there is one round.
std::vector<std::size_t> round_sizes(const Settings &settings);

/// Each round's part of 1 - Confidence: all rounds that the budget allows may be looked at.
double share_per_look(const Settings &settings);

/// The indices of `count` further training samples. Advances `next_index` past all candidates.
std::vector<std::size_t> choose_samples(const Problem &problem, const CompiledModel &model,
                                        std::size_t count, std::size_t &next_index);

} // namespace UQDeepONet
