#pragma once

#include <uqdeeponet/plugin/parameters/problem.h>
#include <uqdeeponet/surrogate/base/progress.h>

namespace UQDeepONet {

/// Reads the problem's data files, if it names any, and splits them into its three sets. Without a
/// solver they also decide the layout.
Problem with_data(Problem problem, Progress &progress);

/// The inputs of a query, one per row, from sources like those of subsection Data files.
Matrix<double> read_query_inputs(const std::string &sources, const Problem &problem);

} // namespace UQDeepONet
