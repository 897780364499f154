#pragma once

#include <uqdeeponet/surrogate/base/progress.h>

#include <mutex>
#include <ostream>

namespace UQDeepONet {

/// A bar with the time left on a terminal, and plain lines elsewhere.
class ConsoleProgress : public Progress {
public:
  ConsoleProgress(std::ostream &out, bool is_terminal) : out(out), is_terminal(is_terminal) {}
  ~ConsoleProgress() override { end_bar(); }
  ConsoleProgress(const ConsoleProgress &) = delete;
  ConsoleProgress &operator=(const ConsoleProgress &) = delete;

  void begin(const std::string &stage, double total) override;
  void advance(double units) override;

private:
  void end_bar();

  std::ostream &out;
  bool is_terminal;
  std::mutex mutex;
  double all_units = 0;
  double done = 0;
  double last_shown = 0;
  bool bar_shown = false;
  Stopwatch watch;
};

} // namespace UQDeepONet
