#include <uqdeeponet/plugin/data/cf_time.h>

#include <boost/algorithm/string.hpp>

#include <array>
#include <map>
#include <regex>

namespace UQDeepONet {
namespace {

/// For the real calendars it is the Julian day number, so that they can be compared.
long day_number(long year, long month, long day, const std::string &calendar) {
  if (calendar == "360_day")
    return 360 * year + 30 * month + day;
  // Years that begin in March end with their leap day.
  const long march_year = year + 4800 - (month <= 2 ? 1 : 0);
  const long days = 365 * march_year + (153 * ((month + 9) % 12) + 2) / 5 + day;
  if (calendar == "365_day" || calendar == "366_day")
    return days + (calendar == "366_day" ? march_year : 0);
  const bool is_julian =
      calendar == "julian" ||
      (calendar == "standard" && std::array{year, month, day} < std::array{1582L, 10L, 15L});
  return days + march_year / 4 + (is_julian ? -32083 : march_year / 400 - march_year / 100 - 32045);
}

} // namespace

void apply_time_units(const std::string &units, const std::string &calendar, ArrayAxis &axis) {
  const std::string words = boost::trim_copy(boost::to_lower_copy(units));
  if (words.find(" since ") == std::string::npos)
    return;
  static const std::map<std::string, std::string> synonyms = {
      {"", "standard"}, {"gregorian", "standard"}, {"noleap", "365_day"}, {"all_leap", "366_day"}};
  std::string kind = boost::to_lower_copy(calendar);
  kind = synonyms.contains(kind) ? synonyms.at(kind) : kind;

  static const std::map<std::string, double> seconds_in = {{"nanosecond", 1e-9},
                                                           {"microsecond", 1e-6},
                                                           {"millisecond", 1e-3},
                                                           {"second", 1},
                                                           {"sec", 1},
                                                           {"s", 1},
                                                           {"minute", 60},
                                                           {"min", 60},
                                                           {"hour", 3600},
                                                           {"hr", 3600},
                                                           {"h", 3600},
                                                           {"day", 86400},
                                                           {"d", 86400}};
  static const std::regex form(
      R"(([a-z]+?)s? +since +(-?\d{1,4})-(\d\d?)-(\d\d?)(?:[ t]+(\d\d?)(?::(\d\d?)(?::(\d\d?(?:\.\d*)?))?)?)? *)"
      R"((?:z|utc|gmt|([+-])(\d\d?):?(\d\d)?)?)");
  std::smatch parts;
  if (words.size() > 100 || !std::regex_match(words, parts, form) ||
      !seconds_in.contains(parts[1])) {
    axis.calendar = kind + " in " + words;
    return;
  }
  const auto number = [&](std::size_t part) {
    return parts[part].matched ? std::stol(parts[part]) : 0;
  };
  const long zone = (parts[8] == "-" ? -1 : 1) * (3600 * number(9) + 60 * number(10));
  const long origin = 86400 * day_number(number(2), number(3), number(4), kind) + 3600 * number(5) +
                      60 * number(6) + number(7) - zone;
  for (double &time : axis.coordinates)
    time = static_cast<double>(origin) + time * seconds_in.at(parts[1]);
  axis.calendar = kind == "julian" || kind == "proleptic_gregorian" ? "standard" : kind;
}

} // namespace UQDeepONet
