#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace dealii {
class ParameterHandler;
}

namespace UQDeepONet {

/// The numbers that an entry takes.
struct Range {
  double low = std::numeric_limits<double>::lowest();
  double high = std::numeric_limits<double>::max();
  /// Whether the ends are excluded.
  bool open = false;
};

inline constexpr Range any_number;
inline constexpr Range not_negative{0};
inline constexpr Range positive{0, std::numeric_limits<double>::max(), true};
inline constexpr Range proper_fraction{0, 1, true};

/// The shortest text that reads back as this number.
std::string exact_text(double value);

/// Lets one list of entries both declare a struct's fields to a ParameterHandler, with their values
/// as defaults, and parse them back. An empty optional is spelt `auto`.
class ParameterTable {
public:
  enum class Direction { declare, parse };

  ParameterTable(dealii::ParameterHandler &prm, Direction direction)
      : prm(prm), direction(direction) {}

  void section(const std::string &name, const std::function<void()> &entries);

  /// Free text.
  void entry(const std::string &name, std::string &value, const std::string &help);

  /// Numbers, separated by commas.
  void entry(const std::string &name, std::vector<double> &values, const std::string &help);

  template <class Number>
  void entry(const std::string &name, Number &value, Range range, const std::string &help) {
    value =
        static_cast<Number>(*number(name, value, range, std::is_integral_v<Number>, false, help));
  }

  template <class Number>
  void entry(const std::string &name, std::optional<Number> &value, Range range,
             const std::string &help) {
    value = number(name, value, range, std::is_integral_v<Number>, true, help);
  }

  /// An enumeration or a bool, with one word for each of its values 0, 1, ...
  template <class Enum>
  void choice(const std::string &name, Enum &value, const std::vector<std::string> &words,
              const std::string &help) {
    value = static_cast<Enum>(word(name, static_cast<std::size_t>(value), words, help));
  }

  template <class Enum>
  void choice(const std::string &name, std::optional<Enum> &value, std::vector<std::string> words,
              const std::string &help) {
    const std::size_t automatic = words.size();
    words.emplace_back("auto");
    const std::size_t index =
        word(name, value ? static_cast<std::size_t>(*value) : automatic, words, help);
    value = index == automatic ? std::nullopt : std::optional(static_cast<Enum>(index));
  }

  std::size_t word(const std::string &name, std::size_t index,
                   const std::vector<std::string> &words, const std::string &help);

private:
  std::optional<double> number(const std::string &name, std::optional<double> value, Range range,
                               bool whole, bool takes_auto, const std::string &help);

  dealii::ParameterHandler &prm;
  Direction direction;
};

} // namespace UQDeepONet
