#pragma once

#include <uqdeeponet/plugin/data/array.h>

namespace UQDeepONet {

/// If the units are like "hours since 1800-1-1 00:00:0.0", turns the axis into a time: in seconds
/// from a fixed day of its CF calendar, which is the standard one if empty. Months and years have
/// no fixed length, so such times can be compared only with those of the very same units.
void apply_time_units(const std::string &units, const std::string &calendar, ArrayAxis &axis);

} // namespace UQDeepONet
