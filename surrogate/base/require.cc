#include <uqdeeponet/surrogate/base/require.h>

#include <new>

namespace UQDeepONet {

void internal::throw_formatted_error(std::string_view format, std::format_args arguments) {
  throw Error(std::vformat(format, arguments));
}

std::string get_error_message(const std::exception &exception) {
  if (dynamic_cast<const std::bad_alloc *>(&exception) != nullptr)
    return "Out of memory. Use fewer samples, output points or members.";
  return *exception.what() == '\0' ? "An exception without a message." : exception.what();
}

} // namespace UQDeepONet
