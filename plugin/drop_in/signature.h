#pragma once

#include <uqdeeponet/plugin/drop_in/call.h>
#include <uqdeeponet/plugin/parameters/problem.h>

#include <deque>

namespace UQDeepONet {

/// A solver's arguments and result, tied to the model's points: it takes a Call to the model's
/// numbers and back. All but the accessors are collective where ranks share the solve.
class Signature {
public:
  /// The last one is the result. The meshes as they are now decide the points.
  explicit Signature(std::vector<ArgumentSpec> arguments);

  /// The ranks that share each solve.
  const Ranks &ranks() const { return sharers; }
  const Layout &layout() const { return points; }
  const std::vector<ArgumentSpec> &arguments() const { return specs; }

  /// What the points depend on, as entries below "Solver".
  const Fingerprint &fingerprint() const { return description; }

  Bounds bind() const;

  /// Why the model's points do not fit these meshes; empty if they do.
  std::string misfit(const Bounds &bounds) const;

  /// Fills the model's input, and returns the notes that it decides.
  SolveNotes read_inputs(const Call &call, const Bounds &bounds, Span<double> input) const;

  /// What a solver has returned.
  struct Solution {
    std::shared_ptr<const Bound> bound;
    std::vector<double> entries;
    /// Why it is no sample, if it is none.
    std::string fault;
    /// Whether that is the description's fault, and no solve can be one.
    bool is_misdeclared = false;
  };

  /// Fills the model's output and completes the notes. The solver may have changed the meshes.
  Solution read_result(const Call &call, const Bounds &before, double error_floor,
                       Span<double> output, SolveNotes &notes) const;

  static void write(Call &call, Call::Part part, const Bound &result, Span<const double> values);

private:
  std::vector<ArgumentSpec> specs;
  std::deque<Binding> bindings;
  Ranks sharers;
  Layout points;
  Fingerprint description;
};

} // namespace UQDeepONet
