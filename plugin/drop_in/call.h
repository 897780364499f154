#pragma once

#include <uqdeeponet/plugin/drop_in/argument_spec.h>
#include <uqdeeponet/plugin/fields/binding.h>

namespace UQDeepONet {

/// One random argument: a function, or the places of a vector, or what the user's lambda returns.
struct Draw {
  DrawnField field;
  std::vector<double> places;
  const std::any *lambda = nullptr;
  RandomKey key;
};

/// The arguments one after another, and last the result.
using Bounds = std::vector<std::shared_ptr<const Bound>>;

/// One call of the user's solver, without its C++ types.
class Call {
public:
  enum class Part { result, deviation, band };

  virtual ~Call() = default;

  /// The argument after the last is the result. Returns false if the size does not fit.
  virtual bool read(std::size_t argument, const Bound &bound, Span<double> places) const = 0;

  virtual bool wants(Part part) const = 0;
  virtual void write(Part part, const Bound &bound, Span<const double> places) = 0;

  /// Shaped like the solver's result.
  virtual void write_zeros(Part part) = 0;

  virtual void solve() = 0;

  /// A call with drawn arguments, and a result of its own.
  virtual std::unique_ptr<Call> with(const std::vector<Draw> &draws,
                                     const Bounds &bounds) const = 0;
};

/// The function through the places of a Function's Bound. It throws far from the model's points.
DrawnField interpolant(const Bound &bound, Span<const double> places);

} // namespace UQDeepONet
