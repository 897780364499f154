#include <uqdeeponet/plugin/registry/registry.h>

namespace UQDeepONet {

std::multimap<std::string, SolverRegistration> &registered_solvers() {
  static std::multimap<std::string, SolverRegistration> entries;
  return entries;
}

std::multimap<std::string, InputsRegistration> &registered_inputs() {
  static std::multimap<std::string, InputsRegistration> entries;
  return entries;
}

InputsRegistration inputs_from(const std::function<void(RandomKey, Span<double>)> &draw) {
  struct Drawn : InputDistribution {
    std::function<void(RandomKey, Span<double>)> fill;
    void draw(RandomKey key, Span<double> input) const override { fill(key, input); }
  };
  return {[](dealii::ParameterHandler &) {},
          [draw](dealii::ParameterHandler &, const Layout &) {
            auto drawn = std::make_unique<Drawn>();
            drawn->fill = draw;
            return drawn;
          }};
}

} // namespace UQDeepONet
