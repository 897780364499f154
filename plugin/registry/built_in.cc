// The solvers and distributions of solvers/, registered as a user's would be.

#include <uqdeeponet/plugin/parameters/parameter_table.h>
#include <uqdeeponet/plugin/registry/registry.h>
#include <uqdeeponet/solvers/equations/antiderivative.h>
#include <uqdeeponet/solvers/equations/burgers.h>
#include <uqdeeponet/solvers/equations/reaction_diffusion.h>
#include <uqdeeponet/solvers/inputs/gaussian_process.h>
#include <uqdeeponet/solvers/inputs/periodic_field.h>

namespace UQDeepONet {
namespace {

constexpr Range grid_size{2, 1e6};

template <class Parameters>
void list_space_time(ParameterTable &table, Parameters &p) {
  table.entry("Length", p.length, positive, "The interval is [0, Length].");
  table.entry("End time", p.end_time, positive, "The last output time.");
  table.entry("Sensors", p.n_sensors, grid_size, "Evenly spaced input values, both ends included.");
  table.entry("Output points", p.n_points, grid_size, "Along x, both ends included.");
  table.entry("Output times", p.n_times, grid_size, "Along t, both ends included.");
}

void list(ParameterTable &table, Antiderivative::Parameters &p) {
  table.entry("Length", p.length, positive, "The interval is [0, Length].");
  table.entry("Points", p.n_points, grid_size, "Sensors and output points, both ends included.");
}

void list(ParameterTable &table, ReactionDiffusion::Parameters &p) {
  table.entry("Diffusion", p.diffusion, not_negative, "D in s_t = D s_xx + k s^2 + u(x).");
  table.entry("Reaction", p.reaction, any_number, "k in that equation.");
  list_space_time(table, p);
}

void list(ParameterTable &table, Burgers::Parameters &p) {
  table.entry("Viscosity", p.viscosity, positive,
              "nu in s_t + s s_x = nu s_xx, with s = u at t = 0.");
  list_space_time(table, p);
  table.entry("Accuracy", p.accuracy, {1e-12, 0.1},
              "The relative L2 error for which the solver picks its resolution and steps.");
}

void list(ParameterTable &table, GaussianProcess::Parameters &p) {
  table.entry("Correlation length", p.length, positive,
              "l in the covariance 10^alpha exp(-|x - y|^2 / (2 l^2)).");
  table.entry("Smallest log variance", p.min_log_variance, {-100, 100}, "The smallest alpha.");
  table.entry("Largest log variance", p.max_log_variance, {-100, 100}, "The largest alpha.");
  table.entry("Scales", p.n_scales, {1, 1e6},
              "Each draw picks one of this many evenly spaced alphas.");
}

void list(ParameterTable &table, PeriodicField::Parameters &p) {
  table.entry("Amplitude", p.amplitude, positive,
              "a in the covariance a^2 (-Laplacian + c)^-e. The field has no constant mode.");
  table.entry("Shift", p.shift, not_negative, "c in that covariance.");
  table.entry("Exponent", p.exponent, any_number, "e in that covariance.");
  table.entry("Modes", p.n_modes, {0, 1e6}, "Fourier modes; 0 means all that the sensors resolve.");
}

template <class Parameters>
Parameters exchange(dealii::ParameterHandler &prm, ParameterTable::Direction direction) {
  ParameterTable table(prm, direction);
  Parameters parameters;
  list(table, parameters);
  return parameters;
}

template <class Plain>
struct ParametersOf {
  static void declare_parameters(dealii::ParameterHandler &prm) {
    exchange<typename Plain::Parameters>(prm, ParameterTable::Direction::declare);
  }
  static typename Plain::Parameters parse(dealii::ParameterHandler &prm) {
    return exchange<typename Plain::Parameters>(prm, ParameterTable::Direction::parse);
  }
};

template <class Equation>
class BuiltInSolver : public Solver, public ParametersOf<Equation> {
public:
  explicit BuiltInSolver(dealii::ParameterHandler &prm)
      : equation(ParametersOf<Equation>::parse(prm)) {}

  Layout layout() const override { return equation.layout(); }
  void solve(Span<const double> input, Span<double> output) const override {
    equation.solve(input, output);
  }
  Concurrency concurrency() const override { return Concurrency::kernel; }

private:
  Equation equation;
};

/// Draws each input function independently.
template <class Field>
class BuiltInInputs : public InputDistribution, public ParametersOf<Field> {
public:
  BuiltInInputs(dealii::ParameterHandler &prm, const Layout &layout) {
    for (const InputFunction &function : layout.inputs)
      fields.emplace_back(Field(ParametersOf<Field>::parse(prm), function.sensors),
                          function.sensors.size());
  }

  void draw(RandomKey key, Span<double> input) const override {
    for (std::size_t f = 0, first = 0; f < fields.size(); first += fields[f++].second)
      fields[f].first.draw(key[f], input.subspan(first, fields[f].second));
  }

private:
  std::vector<std::pair<Field, std::size_t>> fields;
};

UQDEEPONET_REGISTER_SOLVER(BuiltInSolver<Antiderivative>, "antiderivative");
UQDEEPONET_REGISTER_SOLVER(BuiltInSolver<ReactionDiffusion>, "reaction-diffusion");
UQDEEPONET_REGISTER_SOLVER(BuiltInSolver<Burgers>, "burgers");
UQDEEPONET_REGISTER_INPUTS(BuiltInInputs<GaussianProcess>, "gaussian-process");
UQDEEPONET_REGISTER_INPUTS(BuiltInInputs<PeriodicField>, "periodic-field");

} // namespace
} // namespace UQDeepONet
