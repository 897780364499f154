#pragma once

#include <uqdeeponet/plugin/operator/gated_operator.h>
#include <uqdeeponet/plugin/parameters/problem.h>

namespace UQDeepONet {

/// Answers every input of the sources, which are named like data files, into a file: with the
/// solver alone, or with the operator. If solves fail, it still writes the others, and then throws.
GateCounters answer_file(const Problem &problem, const std::string &input,
                         const std::filesystem::path &output, bool solver_only, Progress &progress);

} // namespace UQDeepONet
