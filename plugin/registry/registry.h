#pragma once

#include <uqdeeponet/plugin/registry/solver.h>

#include <boost/preprocessor/cat.hpp>

#include <filesystem>
#include <functional>
#include <map>
#include <memory>

namespace dealii {
class ParameterHandler;
}

namespace UQDeepONet {

/// Both functions find the handler inside the entry's own subsection.
template <class Interface, class... Arguments>
struct Registration {
  std::function<void(dealii::ParameterHandler &)> declare_parameters;
  std::function<std::unique_ptr<Interface>(dealii::ParameterHandler &, Arguments...)> make;

  template <class Class>
  static Registration of() {
    return {Class::declare_parameters, [](dealii::ParameterHandler &prm, Arguments... arguments) {
              return std::make_unique<Class>(prm, arguments...);
            }};
  }
};

using SolverRegistration = Registration<Solver>;
using InputsRegistration = Registration<InputDistribution, const Layout &>;

/// Everything that a parameter file can name. A name that was registered twice is an error when
/// parameters are declared.
std::multimap<std::string, SolverRegistration> &registered_solvers();
std::multimap<std::string, InputsRegistration> &registered_inputs();

/// A distribution without parameters.
InputsRegistration inputs_from(const std::function<void(RandomKey, Span<double> input)> &draw);

/// For the constructor of a solver or a distribution: the file that an entry names, relative to the
/// parameter file, or an empty path. Samples and models then depend on its content.
std::filesystem::path input_file(dealii::ParameterHandler &prm, const std::string &entry);

#ifdef DEBUG
#define UQDEEPONET_FLAVOUR "uqdeeponet_debug"
#else
#define UQDEEPONET_FLAVOUR "uqdeeponet_release"
#endif

/// Tells load_library() which of deal.II's libraries a solver was built for.
[[gnu::used, gnu::section(UQDEEPONET_FLAVOUR)]] static const char flavour_mark = 0;

} // namespace UQDeepONet

/// Makes a Solver available by name. The class has a static
/// `declare_parameters(ParameterHandler &)` and a constructor from `ParameterHandler &`.
#define UQDEEPONET_REGISTER_SOLVER(Class, name)                                                    \
  static const auto BOOST_PP_CAT(uqdeeponet_solver_, __LINE__) =                                   \
      ::UQDeepONet::registered_solvers().emplace(name,                                             \
                                                 ::UQDeepONet::SolverRegistration::of<Class>())

/// The same for an InputDistribution, whose constructor also takes the solver's `const Layout &`.
#define UQDEEPONET_REGISTER_INPUTS(Class, name)                                                    \
  static const auto BOOST_PP_CAT(uqdeeponet_inputs_, __LINE__) =                                   \
      ::UQDeepONet::registered_inputs().emplace(name,                                              \
                                                ::UQDeepONet::InputsRegistration::of<Class>())

/// The same for a lambda of `RandomKey` and `Span<double>`, which fills in one input.
#define UQDEEPONET_REGISTER_DRAW(name, ...)                                                        \
  static const auto BOOST_PP_CAT(uqdeeponet_inputs_, __LINE__) =                                   \
      ::UQDeepONet::registered_inputs().emplace(name, ::UQDeepONet::inputs_from(__VA_ARGS__))
