#pragma once

#include <uqdeeponet/plugin/operator/solver_runner.h>
#include <uqdeeponet/plugin/samples/solved_set.h>

#include <array>
#include <memory>

namespace UQDeepONet {

/// Each has its own random inputs.
enum class SampleSet { training, calibration, test };

inline constexpr std::array<const char *, 3> set_names = {{"training", "calibration", "test"}};

/// Names one random input.
struct Ticket {
  std::uint64_t seed = 0;
  SampleSet set = SampleSet::training;
  std::size_t index = 0;

  RandomKey set_key() const { return RandomKey(seed, Stream::inputs)[static_cast<unsigned>(set)]; }

  /// Calibration and test inputs have to be independent; training ones need not be.
  bool may_spread() const { return set == SampleSet::training; }
};

/// Draws inputs and solves them.
class SampleSource {
public:
  virtual ~SampleSource() = default;

  virtual const SolverRunner &runner() const = 0;

  virtual void draw(const Ticket &ticket, Span<double> input) const = 0;

  /// Draws the input too. Returns why the solve failed, or nothing.
  virtual std::string solve(const Ticket &ticket, Span<double> input, Span<double> output,
                            SolveNotes &notes) const = 0;
};

std::shared_ptr<const SampleSource> drawn_source(std::shared_ptr<const Solver> solver,
                                                 std::shared_ptr<const InputDistribution> inputs);

} // namespace UQDeepONet
