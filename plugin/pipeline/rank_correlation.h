#pragma once

#include <vector>

namespace UQDeepONet {

/// Spearman's; 0 if either list is constant.
double rank_correlation_of(const std::vector<double> &x, const std::vector<double> &y);

} // namespace UQDeepONet
