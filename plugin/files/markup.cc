#include <uqdeeponet/plugin/files/markup.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include <algorithm>

namespace UQDeepONet {

std::string escaped(std::string_view content) {
  std::string result;
  for (const char c : content)
    if (std::string_view("<>&\"'").find(c) != std::string_view::npos)
      result += "&#" + std::to_string(c) + ";";
    else
      result += c >= 0 && c < ' ' && c != '\n' ? ' ' : c;
  return result;
}

std::string base64(std::string_view bytes) {
  namespace iterators = boost::archive::iterators;
  using Encoder =
      iterators::base64_from_binary<iterators::transform_width<std::string_view::iterator, 6, 8>>;
  // Sized beforehand, since the string would take these for input iterators and grow by the byte.
  std::string digits((bytes.size() + 2) / 3 * 4, '=');
  std::copy(Encoder(bytes.begin()), Encoder(bytes.end()), digits.begin());
  return digits;
}

} // namespace UQDeepONet
