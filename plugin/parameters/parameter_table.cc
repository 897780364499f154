#include <uqdeeponet/plugin/parameters/handler_tools.h>
#include <uqdeeponet/plugin/parameters/parameter_table.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <deal.II/base/parameter_handler.h>

#include <boost/algorithm/string/join.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace UQDeepONet {
namespace {

/// deal.II's own patterns know no open ends and no `auto`, and refuse 1e4 as a whole number.
class NumberPattern : public dealii::Patterns::PatternBase {
public:
  NumberPattern(Range range, bool whole, bool automatic)
      : range(range), whole(whole), automatic(automatic) {}

  bool match(const std::string &text) const override {
    if (!dealii::Patterns::Double(range.low, range.high).match(text))
      return automatic && text == "auto";
    const double value = dealii::Utilities::string_to_double(text);
    return !(range.open && (value == range.low || value == range.high)) &&
           !(whole && value != std::floor(value));
  }

  std::string description(const OutputStyle /*style*/) const override {
    std::string text =
        std::string(automatic ? "auto, or " : "") + (whole ? "a whole number" : "a number");
    if (range.low != any_number.low)
      text += (range.open ? " above " : " from ") + exact_text(range.low);
    if (range.high != any_number.high)
      text += (range.open ? " and below " : " to ") + exact_text(range.high);
    return text;
  }

  std::unique_ptr<PatternBase> clone() const override {
    return std::make_unique<NumberPattern>(*this);
  }

private:
  Range range;
  bool whole;
  bool automatic;
};

} // namespace

std::string exact_text(double value) {
  std::array<char, 32> buffer = {};
  const bool plain = value == std::floor(value) && std::abs(value) < 1e15;
  return {buffer.data(),
          std::to_chars(buffer.data(), buffer.data() + buffer.size(), value,
                        plain ? std::chars_format::fixed : std::chars_format::general)
              .ptr};
}

void ParameterTable::section(const std::string &name, const std::function<void()> &entries) {
  in_section(prm, name, entries);
}

void ParameterTable::entry(const std::string &name, std::string &value, const std::string &help) {
  if (direction == Direction::declare)
    prm.declare_entry(name, value, dealii::Patterns::Anything(), help);
  else
    value = prm.get(name);
}

void ParameterTable::entry(const std::string &name, std::vector<double> &values,
                           const std::string &help) {
  namespace Utilities = dealii::Utilities;
  if (direction == Direction::parse) {
    values = Utilities::string_to_double(Utilities::split_string_list(prm.get(name)));
    return;
  }
  std::vector<std::string> texts(values.size());
  std::ranges::transform(values, texts.begin(), exact_text);
  prm.declare_entry(name, boost::join(texts, ", "),
                    dealii::Patterns::List(dealii::Patterns::Double()), help);
}

std::optional<double> ParameterTable::number(const std::string &name, std::optional<double> value,
                                             Range range, bool whole, bool takes_auto,
                                             const std::string &help) {
  if (direction == Direction::parse)
    return prm.get(name) == "auto" ? std::nullopt : std::optional(prm.get_double(name));
  const NumberPattern pattern(range, whole, takes_auto);
  const std::string given = value ? exact_text(*value) : "auto";
  UQDEEPONET_REQUIRE(pattern.match(given), "{} is {}, but must be {}.", name, given,
                     pattern.description(NumberPattern::Text));
  prm.declare_entry(name, given, pattern, help);
  return value;
}

std::size_t ParameterTable::word(const std::string &name, std::size_t index,
                                 const std::vector<std::string> &words, const std::string &help) {
  if (direction == Direction::parse)
    return std::ranges::find(words, prm.get(name)) - words.begin();
  prm.declare_entry(name, words[index], dealii::Patterns::Selection(boost::join(words, "|")),
                    help + " [" + boost::join(words, " | ") + "]");
  return index;
}

} // namespace UQDeepONet
