// A solver as a user would write one, in a library of its own, with switches for faults.

#include <uqdeeponet/plugin/registry/registry.h>

#include <deal.II/base/mpi.h>
#include <deal.II/base/parameter_handler.h>

#include <algorithm>
#include <thread>

namespace {

using namespace UQDeepONet;

class Squares : public Solver {
public:
  static void declare_parameters(dealii::ParameterHandler &prm) {
    prm.declare_entry("Throw above", "1e9", dealii::Patterns::Double());
    prm.declare_entry("NaN below", "-1e9", dealii::Patterns::Double());
    prm.declare_entry("Milliseconds", "0", dealii::Patterns::Integer(0));
    prm.declare_entry("Table", "", dealii::Patterns::FileName());
    prm.declare_entry("Broken rank", "-1", dealii::Patterns::Integer());
  }

  explicit Squares(dealii::ParameterHandler &prm)
      : throw_above(prm.get_double("Throw above")), nan_below(prm.get_double("NaN below")),
        delay(prm.get_integer("Milliseconds")),
        broken(dealii::Utilities::MPI::job_supports_mpi() &&
               prm.get_integer("Broken rank") ==
                   dealii::Utilities::MPI::this_mpi_process(MPI_COMM_WORLD)) {
    input_file(prm, "Table");
  }

  Layout layout() const override {
    const Points line{{uniform_axis("x", 8)}};
    return {{{"u", line}}, line, {"sum", "square"}};
  }

  void solve(Span<const double> u, Span<double> s) const override {
    std::this_thread::sleep_for(delay);
    if (broken)
      throw 42; // no failed solve, but the end of the run
    if (u[0] > throw_above)
      throw std::runtime_error("Newton did not converge.");
    for (std::size_t i = 0; i < 8; ++i) {
      s[i] = u[0] < nan_below ? std::nan("") : 5 + u[i] + u[7 - i];
      s[8 + i] = 10 + u[i] * u[i];
    }
  }

private:
  double throw_above;
  double nan_below;
  std::chrono::milliseconds delay;
  bool broken;
};

UQDEEPONET_REGISTER_SOLVER(Squares, "squares");
UQDEEPONET_REGISTER_DRAW("level", [](RandomKey key, Span<double> input) {
  std::ranges::fill(input, key.normal());
});

} // namespace
