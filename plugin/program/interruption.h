#pragma once

#include <uqdeeponet/surrogate/base/progress.h>

namespace UQDeepONet {

/// No std::exception, so that nothing takes it for a failed solve.
struct Interruption {};

/// Passes on what it hears, and throws an Interruption at the first safe place after SIGINT or
/// SIGTERM. A second SIGINT ends the process at once.
class Interruptible : public Progress {
public:
  explicit Interruptible(Progress &listener);

  void begin(const std::string &stage, double total) override { listener.begin(stage, total); }
  void advance(double units) override { listener.advance(units); }
  void allow_stop() override;

  /// Zero if none has come.
  static int signal();

private:
  Progress &listener;
};

} // namespace UQDeepONet
