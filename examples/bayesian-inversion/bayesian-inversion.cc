// Samples the benchmark's posterior with and without a surrogate, and compares the chains.
// Usage: bayesian-inversion [FILE.prm]

#include "chain.h"
#include "forward_model.h"

#include <uqdeeponet/uqdeeponet.h>

#include <deal.II/base/parameter_handler.h>

#include <fstream>
#include <iostream>
#include <iterator>

namespace {

Numbers exponential(Numbers x) {
  for (double &value : x)
    value = std::exp(value);
  return x;
}

/// From the file, or else of a plate with one insulating and one conducting inclusion.
Numbers measurements(const ForwardModel &model, const std::string &file_name) {
  if (file_name.empty()) {
    Numbers theta(ForwardModel::n_parameters, 1);
    for (const std::size_t offset : {0, 1, 8, 9}) {
      theta[9 + offset] = 0.1;
      theta[45 + offset] = 10;
    }
    return model.measure(theta);
  }
  std::ifstream file(file_name);
  Numbers z{std::istream_iterator<double>(file), {}};
  UQDeepONet::require(z.size() == ForwardModel::n_measurements && file.eof(), file_name,
                      " must hold 169 numbers, separated by spaces or line breaks.");
  return z;
}

void compare(const Chain &plain, const Chain &delayed) {
  const auto cost = [](const Chain &chain) {
    return static_cast<double>(chain.n_solves) / static_cast<double>(chain.n_moves);
  };
  std::cout << "Solves per accepted move: " << cost(plain) << " plain, " << cost(delayed)
            << " delayed, which is " << cost(plain) / cost(delayed) << " times fewer\n"
            << "Moves: " << plain.n_moves << " plain, " << delayed.n_moves << " delayed\n";

  std::ofstream table("posterior.csv");
  table << "parameter,plain_mean,plain_error,delayed_mean,delayed_error,deviation\n";
  // The plain chain's own halves show how large the gaps are by chance.
  const auto middle = plain.states.begin() + static_cast<long>(plain.states.size() / 2);
  const Chain early{{plain.states.begin(), middle}};
  const Chain late{{middle, plain.states.end()}};
  const auto squared_gap = [](const Chain::Estimate &a, const Chain::Estimate &b) {
    return std::pow((a.mean - b.mean) / std::hypot(a.error, b.error), 2);
  };
  double count = 0;
  double between_chains = 0;
  double between_halves = 0;
  for (std::size_t k = 0; k < ForwardModel::n_parameters; ++k) {
    const Chain::Estimate a = plain.estimate(k);
    const Chain::Estimate b = delayed.estimate(k);
    table << k << "," << a.mean << "," << a.error << "," << b.mean << "," << b.error << ","
          << a.deviation << "\n";
    // Less than half of the prior's deviation.
    if (a.deviation < 1) {
      ++count;
      between_chains += squared_gap(a, b);
      between_halves += squared_gap(early.estimate(k, 10), late.estimate(k, 10));
    }
  }
  if (count > 0)
    std::cout << "The means of the " << count << " well-determined ln theta differ by "
              << std::sqrt(between_chains / count)
              << " standard errors in root mean square, and by "
              << std::sqrt(between_halves / count) << " between the plain chain's halves\n";
}

void run(const char *parameter_file) {
  dealii::ParameterHandler prm;
  prm.declare_entry("Measurements", "", dealii::Patterns::FileName());
  prm.declare_entry("Pilot steps", "60000", dealii::Patterns::Integer(400));
  prm.declare_entry("Steps", "200000", dealii::Patterns::Integer(400));
  UQDeepONet::OperatorSettings settings;
  settings.log = &std::cout;
  settings.n_training = 10000;
  settings.gate.promise.tolerance = 0.05;
  settings.declare_parameters(prm);
  if (parameter_file != nullptr)
    prm.parse_input(parameter_file);
  settings.parse_parameters(prm);
  settings.depends_on.erase("Steps");

  const ForwardModel model;
  const Numbers measured = measurements(model, prm.get("Measurements"));
  const Forward exact = [&](const Numbers &x) { return model.measure(exponential(x)); };
  const LogDensity density = [&](const Numbers &x, const Numbers &z) {
    return log_likelihood(z, measured) + log_prior(x);
  };

  // Draws from the prior lie far from the posterior, so the surrogate learns around a pilot chain.
  const Chain pilot = run_chain(density, exact, nullptr, Numbers(ForwardModel::n_parameters),
                                prm.get_integer("Pilot steps"), 1);
  const auto near_pilot = [&](UQDeepONet::RandomKey key) {
    const int burn_in = static_cast<int>(pilot.states.size() / 10);
    Numbers x = pilot.states[burn_in + key[0].below(9 * burn_in)];
    for (std::size_t k = 0; k < x.size(); ++k)
      x[k] += 0.3 * key[1][k].normal();
    return x;
  };
  const UQDeepONet::Operator forward(
      exact, settings, UQDeepONet::numbers(ForwardModel::n_parameters).drawn_from(near_pilot),
      UQDeepONet::numbers(ForwardModel::n_measurements));

  // The gate would make the approximation depend on audits; the chain does its own checking.
  const Forward approximate = forward.pinned(UQDeepONet::Mode::surrogate);

  const std::size_t n_steps = prm.get_integer("Steps");
  const Chain delayed = run_chain(density, exact, approximate, pilot.states.back(), n_steps, 2);
  compare(run_chain(density, exact, nullptr, pilot.states.back(), n_steps, 3), delayed);
}

} // namespace

int main(int argc, char **argv) {
  try {
    run(argc > 1 ? argv[1] : nullptr);
  } catch (const std::exception &exception) {
    std::cerr << exception.what() << "\n";
    return 1;
  }
}
