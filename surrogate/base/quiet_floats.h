#pragma once

#include <cfenv>

namespace UQDeepONet {

/// While it lives, this thread traps no floating-point exception, as a program in Debug may have
/// asked it to. Our vector loops and our tests for bad input raise them by design.
class QuietFloats {
public:
  QuietFloats() { std::feholdexcept(&saved); }
  ~QuietFloats() { std::fesetenv(&saved); }
  QuietFloats(const QuietFloats &) = delete;
  QuietFloats &operator=(const QuietFloats &) = delete;

private:
  std::fenv_t saved = {};
};

} // namespace UQDeepONet
