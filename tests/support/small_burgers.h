#pragma once

#include <uqdeeponet/solvers/equations/burgers.h>
#include <uqdeeponet/tests/support/problems.h>

namespace UQDeepONet {

/// A nonlinear problem with symmetries that trains in a second.
struct SmallBurgers {
  Burgers equation{{0.05, 1, 0.5, 33, 33, 21}};
  PeriodicField field{{}, sensors_of(equation)};
  Layout layout = equation.layout();
  Samples training = solve_samples(equation, field, 200, 1);
  Samples test = solve_samples(equation, field, 70, 2);

  static SurrogateSettings settings(int n_steps = 400) {
    SurrogateSettings small;
    small.ensemble_size = 4;
    small.width = 24;
    small.depth = 3;
    small.batch_size = 32;
    small.batch_points = 32;
    small.iterations = n_steps;
    return small;
  }
};

} // namespace UQDeepONet
