#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace UQDeepONet {

/// The parameters that something was made with: each one's path, such as
/// "Solver/burgers/Viscosity", and its value, with numbers in one spelling.
struct Fingerprint {
  std::map<std::string, std::string> values;

  /// The entries that are, or lie below, one of these paths.
  Fingerprint only(const std::vector<std::string> &paths) const;

  /// Names a parameter that differs, with its value here and in `other`.
  std::optional<std::string> difference_from(const Fingerprint &other) const;

  /// One "path = value" per line.
  std::string to_text() const;
  static Fingerprint from_text(const std::string &text);
};

} // namespace UQDeepONet
