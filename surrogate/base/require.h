#pragma once

// Not installed, since users' compilers may lack <format>. Valid C++20.

#include <uqdeeponet/surrogate/base/error.h>

#include <format>

/// Throws Error(std::format(format, arguments...)) unless `condition` holds, in every build type.
/// The arguments are evaluated only on failure. Write {:g} for six significant digits.
#define UQDEEPONET_REQUIRE(condition, ...)                                                         \
  ((condition) ? void() : ::UQDeepONet::throw_error(__VA_ARGS__))

namespace UQDeepONet {

namespace internal {

/// Out of line, because instantiating std::vformat takes seconds in each C++23 source.
[[noreturn]] void throw_formatted_error(std::string_view format, std::format_args arguments);

} // namespace internal

/// Throws Error(std::format(format, arguments...)).
template <class... Arguments>
[[noreturn, gnu::cold]] void throw_error(std::format_string<const Arguments &...> format,
                                         const Arguments &...arguments) {
  internal::throw_formatted_error(format.get(), std::make_format_args(arguments...));
}

/// A message for the user, never empty: what(), or a remedy for std::bad_alloc.
std::string get_error_message(const std::exception &exception);

} // namespace UQDeepONet
