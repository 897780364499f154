#pragma once

#include <chrono>
#include <string>

namespace UQDeepONet {

/// Hears how long work is going. This base is silent.
class Progress {
public:
  virtual ~Progress() = default;

  /// A stage of `total` units of work starts.
  virtual void begin(const std::string & /*stage*/, double /*total*/) {}

  /// Called from any thread, concurrently.
  virtual void advance(double /*units*/) {}
  /// Called, from any thread, where work can stop without loss. Throws to stop it.
  virtual void allow_stop() {}
};

class Stopwatch {
public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

private:
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

} // namespace UQDeepONet
