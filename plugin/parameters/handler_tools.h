#pragma once

#include <uqdeeponet/plugin/parameters/fingerprint.h>

#include <functional>

namespace dealii {
class ParameterHandler;
}

namespace UQDeepONet {

/// Turns deal.II's exceptions, whose what() carries source locations and a stack trace, into
/// Errors.
void with_plain_errors(const std::string &context, const std::function<void()> &work);

/// Runs `work` inside a subsection such as "A/B", or where the handler is if the path is empty.
void in_section(dealii::ParameterHandler &prm, const std::string &path,
                const std::function<void()> &work);

struct HandlerValues {
  Fingerprint values;
  /// The same as a parameter file.
  std::string text;
};

/// The entries below the subsection, which is named from the top, with their paths from there.
/// Subsections whose path fails `keep` are left out.
HandlerValues values_of(const dealii::ParameterHandler &prm, const std::string &section = "",
                        const std::function<bool(const std::vector<std::string> &)> &keep = {});

} // namespace UQDeepONet
