// A Summary in words.

#include <uqdeeponet/plugin/pipeline/summary.h>

#include <cmath>
#include <format>

namespace UQDeepONet {
namespace {

std::string rounded(double value) {
  return value >= 1000 ? std::format("{:.0f}", value) : std::format("{:.3g}", value);
}

std::string percent(double share) {
  return rounded(100 * share) + "%";
}

std::string duration(double seconds) {
  return seconds < 1e-3 ? rounded(1e6 * seconds) + " us"
         : seconds < 1  ? rounded(1e3 * seconds) + " ms"
                        : rounded(seconds) + " s";
}

constexpr double good_acceptance = 0.8;

} // namespace

std::string Summary::verdict() const {
  if (!gate.certified())
    return has_solver ? "The gate accepts nothing, so the solver answers every query."
                      : "The gate accepts nothing, so every answer is marked as not trusted.";
  return std::format("The surrogate answers {} of the test inputs at a tolerance of {}{}",
                     percent(economy.accepted), percent(promise.tolerance),
                     !has_solver ? "."
                     : economy.break_even_calls()
                         ? std::format(", and is {} times as fast as the solver overall.",
                                       rounded(economy.overall_speed_up()))
                         : ", but is no faster than the solver.");
}

std::vector<std::pair<std::string, std::string>> Summary::rows() const {
  std::vector<std::pair<std::string, std::string>> all;
  const auto add_row = [&]<class... Values>(const char *label, std::format_string<Values...> format,
                                            Values &&...values) {
    all.emplace_back(label, std::format(format, std::forward<Values>(values)...));
  };
  add_row("Test error", "mean {}, 99th percentile {}, worst {} (ungated{}", percent(mean_error),
          percent(p99_error), percent(max_error), errors_about_mean ? ", about the mean)" : ")");
  add_row("Mean error", "{} of the output, {} of its departure from the mean; root mean square {}",
          percent(error_about_zero), percent(error_about_mean), rounded(root_mean_square_error));
  add_row("Accepted", "{} of test inputs, at tolerance {}", percent(economy.accepted),
          percent(promise.tolerance));
  add_row("Missed", "{} of the accepted (risk {})", percent(missed), percent(promise.risk));
  if (std::isnan(coverage))
    add_row("Bands", "are infinite, since too few samples calibrate them");
  else
    add_row("Bands", "hold {} of the values (nominal {})", percent(coverage),
            percent(nominal_coverage));
  add_row("Time per answer", "{}", duration(economy.seconds_per_answer));
  if (!has_solver)
    return all;
  add_row("Time per solve", "{}", duration(economy.seconds_per_solve));
  add_row("Speed-up", "{}x per accepted answer, {}x with fallbacks and audits",
          rounded(economy.speed_up_per_answer()), rounded(economy.overall_speed_up()));
  if (const std::optional<double> calls = economy.break_even_calls())
    add_row("Break-even", "after {} calls (set-up: {} of one core)", rounded(*calls),
            duration(economy.set_up_seconds));
  else
    add_row("Break-even", "never: the surrogate does not pay here; call the solver itself");
  if (n_failed > 0)
    add_row("Failed solves", "{}, for example: {}", n_failed, a_failure);
  return all;
}

std::vector<std::string> Summary::remedies() const {
  std::vector<std::string> all;
  if (!advice.empty())
    all.push_back(advice);
  else if (economy.accepted < good_acceptance &&
           2 * counters.count(Reason::high_score) < counters.n_queries() - counters.n_accepted())
    all.emplace_back("The guards refuse many test inputs, which are unlike the training and "
                     "calibration inputs. Train on samples like them.");
  else if (economy.accepted < good_acceptance)
    all.push_back(std::format("To accept more, add training samples, or raise Tolerance towards "
                              "the 99th percentile of the errors, {}.",
                              percent(p99_error)));
  if (mean_transfer_error > promise.tolerance / 3)
    all.emplace_back("Much of the error is that of interpolating from the model's points to the "
                     "solver's meshes: give the result more points.");
  if (has_solver && economy.speed_up_per_answer() < 2)
    all.emplace_back("A solve costs little more than an answer, or less. A smaller Ensemble size "
                     "or Width makes answers cheaper.");
  if (!errors_about_mean && error_about_mean > 20 * error_about_zero &&
      error_about_mean > 10 * promise.tolerance)
    all.emplace_back("The outputs vary little about their mean, so the tolerance says little. Set "
                     "'Errors relative to = departure' in subsection Gate.");
  return all;
}

std::string Summary::table() const {
  std::string lines = "\n";
  for (const auto &[label, content] : rows())
    lines += std::format("  {:<20}{}\n", label, content);
  lines += "\n" + verdict() + "\n";
  for (const std::string &remedy : remedies())
    lines += remedy + "\n";
  return lines;
}

} // namespace UQDeepONet
