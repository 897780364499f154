#include <uqdeeponet/plugin/parameters/fingerprint.h>

#include <format>
#include <sstream>

namespace UQDeepONet {

Fingerprint Fingerprint::only(const std::vector<std::string> &paths) const {
  Fingerprint result;
  for (const auto &entry : values)
    for (const std::string &path : paths)
      if (entry.first == path || entry.first.starts_with(path + "/"))
        result.values.insert(entry);
  return result;
}

std::optional<std::string> Fingerprint::difference_from(const Fingerprint &other) const {
  const auto value_in = [](const Fingerprint &fingerprint, const std::string &path) {
    const auto found = fingerprint.values.find(path);
    return found == fingerprint.values.end() ? std::string("absent") : "'" + found->second + "'";
  };
  for (const Fingerprint *side : {this, &other})
    for (const auto &entry : side->values)
      if (const std::string &path = entry.first; value_in(*this, path) != value_in(other, path))
        return std::format("{} was {} and is now {}", path, value_in(*this, path),
                           value_in(other, path));
  return std::nullopt;
}

std::string Fingerprint::to_text() const {
  std::string lines;
  for (const auto &[path, value] : values)
    lines += std::format("{} = {}\n", path, value);
  return lines;
}

Fingerprint Fingerprint::from_text(const std::string &text) {
  Fingerprint result;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    if (const std::size_t equals = line.find(" = "); equals != std::string::npos)
      result.values[line.substr(0, equals)] = line.substr(equals + 3);
  return result;
}

} // namespace UQDeepONet
