#pragma once

// C++23, so not for installed headers or for targets that compile against deal.II.

#include <uqdeeponet/surrogate/base/require.h>

#include <concepts>
#include <expected>
#include <tuple>

namespace UQDeepONet {

/// The result of `work`, or get_error_message() of the std::exception that it throws. Exceptions of
/// other types propagate.
template <std::invocable Work>
[[nodiscard]] std::expected<std::invoke_result_t<Work>, std::string>
capture_error(const Work &work) {
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
      work();
      return {};
    } else
      return work();
  } catch (const std::exception &exception) {
    return std::unexpected(get_error_message(exception));
  }
}

} // namespace UQDeepONet
