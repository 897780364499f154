#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace UQDeepONet {

/// What this library throws. The message names the cause and is fit to show to a user.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Unless `condition` holds, throws an Error whose message is `parts`, streamed in order. For
/// users' code and installed headers, which deal.II's compiler may build without <format>. The
/// library's sources use UQDEEPONET_REQUIRE.
template <class... Parts>
void require(bool condition, const Parts &...parts) {
  if (condition) [[likely]]
    return;
  std::ostringstream message;
  message.imbue(std::locale::classic());
  (message << ... << parts);
  throw Error(message.str());
}

} // namespace UQDeepONet
