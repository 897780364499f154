#include <uqdeeponet/plugin/samples/sample_source.h>
#include <uqdeeponet/surrogate/base/capture_error.h>
#include <uqdeeponet/surrogate/base/require.h>

namespace UQDeepONet {
namespace {

class DrawnSource : public SampleSource {
public:
  DrawnSource(std::shared_ptr<const Solver> solver, std::shared_ptr<const InputDistribution> inputs)
      : solves(solver->concurrency()), solver(std::move(solver)), inputs(std::move(inputs)) {}

  const SolverRunner &runner() const override { return solves; }

  void draw(const Ticket &ticket, Span<double> input) const override {
    const std::lock_guard lock(drawing);
    if (ticket.may_spread())
      inputs->spread(ticket.set_key(), ticket.index, input);
    else
      inputs->draw(ticket.set_key()[ticket.index], input);
    UQDEEPONET_REQUIRE(all_finite(input),
                       "The input distribution drew a value that is not finite.");
  }

  std::string solve(const Ticket &ticket, Span<double> input, Span<double> output,
                    SolveNotes &notes) const override {
    draw(ticket, input);
    return capture_error([&] { notes.seconds = solves.run(*solver, input, output); }).error_or("");
  }

private:
  SolverRunner solves;
  std::shared_ptr<const Solver> solver;
  std::shared_ptr<const InputDistribution> inputs;
  mutable std::mutex drawing;
};

} // namespace

std::shared_ptr<const SampleSource> drawn_source(std::shared_ptr<const Solver> solver,
                                                 std::shared_ptr<const InputDistribution> inputs) {
  return std::make_shared<DrawnSource>(std::move(solver), std::move(inputs));
}

} // namespace UQDeepONet
