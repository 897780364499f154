#pragma once

// Metropolis-Hastings in x = ln theta, with or without delayed acceptance.

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

using Numbers = std::vector<double>;
/// From x to the measurements z that it would give.
using Forward = std::function<Numbers(const Numbers &x)>;
using LogDensity = std::function<double(const Numbers &x, const Numbers &z)>;

inline double log_likelihood(const Numbers &z, const Numbers &measured) {
  double sum = 0;
  for (std::size_t m = 0; m < z.size(); ++m)
    sum += (z[m] - measured[m]) * (z[m] - measured[m]);
  return -sum / (2 * 0.05 * 0.05);
}

/// The benchmark's prior, which is a density in theta.
inline double log_prior_of_theta(const Numbers &x) {
  return -std::inner_product(x.begin(), x.end(), x.begin(), 0.) / 8;
}

/// As a density in x it gains the factor d theta / d x, and then the proposals are symmetric.
inline double log_prior(const Numbers &x) {
  return log_prior_of_theta(x) + std::accumulate(x.begin(), x.end(), 0.);
}

struct Chain {
  /// Every tenth.
  std::vector<Numbers> states;
  std::size_t n_solves = 0;
  std::size_t n_moves = 0;

  /// Of one parameter: the mean, its standard error by batch means, and the deviation.
  struct Estimate {
    double mean = 0;
    double error = 0;
    double deviation = 0;
  };

  Estimate estimate(std::size_t parameter, std::size_t n_batches = 20) const {
    const auto count = static_cast<double>(n_batches);
    const std::size_t length = states.size() / n_batches;
    const auto n = static_cast<double>(length * n_batches);
    Numbers batches(n_batches);
    Estimate result;
    for (std::size_t i = 0; i < length * n_batches; ++i) {
      batches[i / length] += states[i][parameter] * count / n;
      result.mean += states[i][parameter] / n;
      result.deviation += states[i][parameter] * states[i][parameter] / n;
    }
    for (const double batch : batches)
      result.error += std::pow(batch - result.mean, 2) / (count * (count - 1));
    return {result.mean, std::sqrt(result.error),
            std::sqrt(std::max(result.deviation - result.mean * result.mean, 0.))};
  }
};

/// A point of the chain, with its exact and its approximate measurements.
struct State {
  Numbers x;
  Numbers guess;
  Numbers z = {};
};

/// The approximation at `to`, less its known error at `from`: what is left is how that error
/// changes over one step.
inline Numbers corrected_guess(const State &from, const State &to) {
  Numbers z = to.guess;
  for (std::size_t m = 0; m < z.size(); ++m)
    z[m] += from.z[m] - from.guess[m];
  return z;
}

/// With an `approximate` map, a proposal must pass a test with that before it is worth a solve, and
/// the second test undoes the first one's bias (Christen and Fox). The posterior stays exact
/// however poor the approximation is, as long as it is one fixed function.
inline Chain run_chain(const LogDensity &density, const Forward &exact, const Forward &approximate,
                       const Numbers &start, std::size_t n_steps, unsigned seed) {
  std::mt19937_64 generator(seed);
  std::normal_distribution<double> stride(0, 0.09);
  const auto passes = [&](double log_chance) {
    return std::log(std::uniform_real_distribution<double>()(generator)) < log_chance;
  };
  const auto first_log_chance = [&](const State &from, const State &to) {
    return approximate
               ? std::min(density(to.x, corrected_guess(from, to)) - density(from.x, from.z), 0.)
               : 0;
  };
  const auto state_at = [&](const Numbers &x) {
    return State{x, approximate ? approximate(x) : Numbers()};
  };

  Chain chain;
  State here = state_at(start);
  here.z = exact(start);
  for (std::size_t step = 0; step < n_steps; ++step) {
    Numbers proposal = here.x;
    for (double &value : proposal)
      value += stride(generator);
    State there = state_at(proposal);
    if (const double forth = first_log_chance(here, there); passes(forth)) {
      ++chain.n_solves;
      there.z = exact(proposal);
      if (passes(density(there.x, there.z) - density(here.x, here.z) +
                 first_log_chance(there, here) - forth)) {
        here = std::move(there);
        ++chain.n_moves;
      }
    }
    if (step % 10 == 0)
      chain.states.push_back(here.x);
  }
  return chain;
}
