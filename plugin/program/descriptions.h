#pragma once

#include <uqdeeponet/plugin/files/model_file.h>

namespace UQDeepONet {

/// What `inspect` prints.
std::string describe(const StoredModel &stored);

} // namespace UQDeepONet
