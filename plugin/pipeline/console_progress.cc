#include <uqdeeponet/plugin/pipeline/console_progress.h>

#include <algorithm>
#include <cmath>
#include <format>

namespace UQDeepONet {
namespace {

constexpr const char *erase_line = "\r\033[K";

std::string time_text(double seconds) {
  const long whole = std::lround(seconds);
  return whole < 120    ? std::format("{} s", whole)
         : whole < 7200 ? std::format("{} min", whole / 60)
                        : std::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

} // namespace

void ConsoleProgress::begin(const std::string &stage, double total) {
  const std::lock_guard lock(mutex);
  end_bar();
  all_units = total;
  done = 0;
  last_shown = 0;
  watch = {};
  out << stage << std::endl;
}

void ConsoleProgress::advance(double units) {
  const std::lock_guard lock(mutex);
  done += units;
  const double seconds = watch.seconds();
  if (all_units <= 0 || done <= 0 || seconds - last_shown < (is_terminal ? 0.1 : 15))
    return;
  last_shown = seconds;
  const double share = std::min(done / all_units, 1.);
  const std::string status = std::format("{}%, {} left", static_cast<int>(100 * share),
                                         time_text(seconds * (1 - share) / share));
  constexpr std::size_t width = 40;
  const auto filled = static_cast<std::size_t>(share * width);
  if (is_terminal)
    out << erase_line << "  [" << std::string(filled, '#') << std::string(width - filled, '.')
        << "] " << status << std::flush;
  else
    out << "  " << status << std::endl;
  bar_shown = is_terminal;
}

void ConsoleProgress::end_bar() {
  if (bar_shown)
    out << erase_line << std::flush;
  bar_shown = false;
}

} // namespace UQDeepONet
