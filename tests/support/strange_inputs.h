#pragma once

// Inputs unlike the training ones, in families whose strength runs from faint to gross.

#include <uqdeeponet/surrogate/base/error.h>
#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/base/random.h>
#include <uqdeeponet/surrogate/evaluation/compiled_model.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <numeric>

namespace UQDeepONet {

/// Changes an ordinary input of one function. Strengths are relative to its root mean square.
class StrangeInputs {
public:
  using Values = Span<double>;
  using Family = std::function<void(Values input, double strength, RandomKey key)>;

  explicit StrangeInputs(const Layout &layout)
      : x(layout.inputs[0].sensors.coordinates()),
        periodic(!layout.symmetries.empty() && layout.symmetries[0].periodic()) {
    for (std::size_t d = 0; d < x.n_columns(); ++d) {
      const std::vector<double> &axis = layout.inputs[0].sensors.axes[d].coordinates;
      const auto [low, high] = std::minmax_element(axis.begin(), axis.end());
      for (std::size_t i = 0; i < x.n_rows(); ++i)
        x(i, d) = (x(i, d) - *low) / (*high - *low);
    }
    add_reshapings();
    add_additions();
  }

  std::map<std::string, Family> families;

  /// Keeps a periodic input periodic, since a broken seam is refused at once.
  void mend(Values input) const {
    if (periodic)
      input[input.size() - 1] = input[0];
  }

private:
  static double size_of(Span<const double> u) {
    return norm(u) / std::sqrt(static_cast<double>(u.size()));
  }

  double gap(std::size_t i, std::size_t j) const {
    const double direct = distance(x.row(i), x.row(j));
    return periodic ? std::min(direct, 1 - direct) : direct;
  }

  /// Smoothed over that width, at the given size.
  std::vector<double> blurred(Span<const double> u, double width, double size) const {
    const std::lock_guard lock(mutex);
    Matrix<double> &kernel = kernels[width];
    if (kernel.empty()) {
      kernel = Matrix<double>(u.size(), u.size());
      for (std::size_t i = 0; i < u.size(); ++i) {
        for (std::size_t j = 0; j + (periodic ? 1 : 0) < u.size(); ++j)
          kernel(i, j) = std::exp(-std::pow(gap(i, j) / width, 2));
        scale(kernel.row(i), 1 / std::accumulate(kernel.row(i).begin(), kernel.row(i).end(), 0.));
      }
    }
    std::vector<double> result(u.size());
    for (std::size_t i = 0; i < u.size(); ++i)
      result[i] = dot(kernel.row(i), u);
    scale(Values(result), size / size_of(result));
    return result;
  }

  void add_reshapings() {
    const auto pointwise = [&](const char *name, double (*map)(double value, double strength)) {
      families[name] = [map](Values u, double s, RandomKey) {
        const double size = size_of(u);
        for (double &value : u)
          value = size * map(value / size, s);
      };
    };
    pointwise("larger", [](double v, double s) { return v * (1 + s); });
    pointwise("smaller", [](double v, double s) { return v / (1 + s * s + s); });
    pointwise("zeros", [](double, double) { return 0.; });
    pointwise("offset up", [](double v, double s) { return v + s; });
    pointwise("offset down", [](double v, double s) { return v - s; });
    pointwise("skewed", [](double v, double s) { return v + s * (v * v - 1); });
    pointwise("saturated", [](double v, double s) { return std::tanh(s * v) / std::tanh(s); });
    pointwise("rounded", [](double v, double s) { return s * std::round(v / s); });
    families["longer correlation"] = [this](Values u, double s, RandomKey) {
      const std::vector<double> smooth = blurred(u, 0.2 * std::sqrt(s), size_of(u));
      std::ranges::copy(smooth, u.begin());
    };
    for (const auto &[name, width] :
         {std::pair("shorter correlation", 0.12), {"much shorter correlation", 0.04}})
      families[name] = [this, width = width](Values u, double s, RandomKey key) {
        std::vector<double> noise(u.size());
        for (std::size_t i = 0; i < u.size(); ++i)
          noise[i] = key[i].normal();
        noise = blurred(noise, width, size_of(u));
        for (std::size_t i = 0; i < u.size(); ++i)
          u[i] = (u[i] + s * noise[i]) / std::hypot(1, s);
      };
  }

  void add_additions() {
    const auto added = [&](const char *name,
                           const std::function<double(std::size_t, RandomKey)> &shape) {
      families[name] = [shape](Values u, double s, RandomKey key) {
        const double size = size_of(u);
        for (std::size_t i = 0; i < u.size(); ++i)
          u[i] += s * size * shape(i, key);
      };
    };
    for (const auto &[name, turns] :
         {std::pair("wave", 1), {"long ripple", 3}, {"ripple", 7}, {"fine ripple", 23}})
      added(name, [this, turns = turns](std::size_t i, RandomKey key) {
        return std::sin(2 * pi * (turns * x(i, 0) + key.uniform()));
      });
    const auto somewhere = [this](RandomKey key) { return key.below(to_int(x.n_rows())); };
    added("sensor noise", [](std::size_t i, RandomKey key) { return key[i].normal(); });
    added("spike",
          [=](std::size_t i, RandomKey key) { return to_int(i) == somewhere(key) ? 5 : 0; });
    added("step", [=, this](std::size_t i, RandomKey key) {
      return gap(i, somewhere(key)) < 0.25 ? 1 : -1;
    });
    added("bump", [=, this](std::size_t i, RandomKey key) {
      return 2 * std::exp(-std::pow(gap(i, somewhere(key)) / 0.15, 2));
    });
  }

  /// Scaled to the unit box.
  Matrix<double> x;
  bool periodic;
  mutable std::mutex mutex;
  mutable std::map<double, Matrix<double>> kernels;
};

/// Shares of the queries.
struct SweepStep {
  double accepted = 0;
  double accepted_and_missed = 0;
};

/// Solves only what is accepted. `solve` may be called concurrently; a failure is a miss.
template <class Solve>
SweepStep try_family(const CompiledModel &model, const Gate &gate, double tolerance,
                     const Matrix<double> &ordinary, const StrangeInputs &strange,
                     const StrangeInputs::Family &family, double strength, const Solve &solve) {
  std::atomic<int> n_accepted = 0;
  std::atomic<int> n_missed = 0;
  parallel_for("sweep", ordinary.n_rows(), [&](std::size_t i) {
    std::vector<double> input(ordinary.row(i).begin(), ordinary.row(i).end());
    family(input, strength, RandomKey(5, Stream::inputs)[i]);
    strange.mend(input);
    std::vector<double> answer(model.model().layout.n_outputs());
    if (gate.decide(model.predict(input, gate, answer)) != Reason::accepted)
      return;
    ++n_accepted;
    std::vector<double> truth(answer.size());
    try {
      solve(input, truth);
      n_missed += model.model().error(answer, truth) <= tolerance ? 0 : 1;
    } catch (const std::exception &) {
      ++n_missed;
    }
  });
  const auto n = static_cast<double>(ordinary.n_rows());
  return {n_accepted / n, n_missed / n};
}

} // namespace UQDeepONet
