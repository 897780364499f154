#pragma once

#include <uqdeeponet/plugin/drop_in/signature.h>

namespace UQDeepONet {

/// Makes samples by calling the user's solver with drawn arguments. Where ranks share the solve,
/// the root asks for samples, and the others follow.
class Rehearsal : public SampleSource {
public:
  /// The arguments must outlive the samples that are asked for. Drawn vectors are laid out like
  /// those of the `first` call.
  Rehearsal(const Signature &signature, const Call &first, const SolverRunner &runner,
            double error_floor);

  /// Describes the distributions, as entries below "Inputs".
  Fingerprint fingerprint() const;

  const SolverRunner &runner() const override { return solves; }
  void draw(const Ticket &ticket, Span<double> input) const override;
  std::string solve(const Ticket &ticket, Span<double> input, Span<double> output,
                    SolveNotes &notes) const override;

  /// Collective. Runs `work` on the root, while the others take part in its solves.
  void led_by_root(const std::function<void()> &work) const;

private:
  enum class Order { stop, draw, solve };

  std::string carry_out(Order order, Ticket ticket, Span<double> input, Span<double> output,
                        SolveNotes &notes) const;
  Draw draw_argument(std::size_t argument, const Ticket &ticket, const Bound &bound,
                     std::size_t &n_box_values) const;

  const Signature &signature;
  const Call &first;
  const SolverRunner &solves;
  double error_floor;
  std::vector<std::optional<FieldSampler>> samplers;
  /// Users' lambdas and deal.II's vectors need not be made on several threads at once.
  mutable std::mutex drawing;
};

/// Tells a solver whose code has changed from its predecessors, by solving again the first sample
/// of each, and sets "Solver/Revision" so that it finds its own samples and model. Without audits
/// it trusts the latest.
void find_revision(Problem &problem, Progress &progress);

} // namespace UQDeepONet
