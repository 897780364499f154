#pragma once

#include <uqdeeponet/solvers/equations/real_fft.h>

#include <map>
#include <mutex>

namespace UQDeepONet {

/// Transforms and step coefficients, made at first use and shared by all solves.
class BurgersTables {
public:
  /// For one step size, each number twice: for a mode's real and for its imaginary part.
  struct Step {
    std::vector<double> decay, half_decay, half_weight, first_weight, middle_weight, last_weight;
  };

  static constexpr int n_levels = 21;

  /// 32, 48, 64, 96, ...
  static std::size_t n_points(int level) {
    return std::size_t{level % 2 == 0 ? 32U : 48U} << (level / 2);
  }
  /// Including mode 0. Products of these modes alias onto none of them.
  static std::size_t n_modes(int level) { return (n_points(level) - 1) / 3 + 1; }

  BurgersTables(double viscosity, double length, double interval);

  double first_wavenumber() const { return wavenumber; }
  const RealFft &fft(int level) const;
  /// For a step of interval / 2^halvings.
  const Step &step(int level, int halvings) const;

private:
  double viscosity;
  double wavenumber;
  double interval;
  mutable std::mutex mutex;
  mutable std::map<int, RealFft> ffts;
  mutable std::map<std::pair<int, int>, Step> steps;
};

/// Marches a solution of mean zero, adapting its modes and its step to an accuracy.
class BurgersStepper {
public:
  BurgersStepper(const BurgersTables &tables, Span<const Complex> initial_modes, double accuracy);

  /// By the tables' interval.
  void advance();

  Span<const Complex> modes() const { return state.row(0); }

private:
  void set_level(int new_level);
  /// result = the modes of -v v_x.
  void transport(const double *v, double *result);
  /// Takes a step into `trial`, and returns the squared estimate of its error.
  double try_step();

  const BurgersTables &tables;
  double accuracy;
  int level = 0;
  int halvings = 0;
  const RealFft *fft = nullptr;
  const BurgersTables::Step *step = nullptr;
  /// Two rows each: the modes and their transport term.
  Matrix<Complex> state, trial;
  Matrix<Complex> stages, spectrum;
  Matrix<double> values;
};

} // namespace UQDeepONet
