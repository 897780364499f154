#pragma once

#include <filesystem>

namespace UQDeepONet {

/// Loads a library that registers solvers or distributions, for the rest of the process. Refuses
/// one that was built for deal.II's other flavour.
void load_library(const std::filesystem::path &path);

} // namespace UQDeepONet
