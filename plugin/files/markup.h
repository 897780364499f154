#pragma once

#include <string>

namespace UQDeepONet {

/// Safe as the text or as a quoted attribute of HTML and XML.
std::string escaped(std::string_view content);

std::string base64(std::string_view bytes);

} // namespace UQDeepONet
