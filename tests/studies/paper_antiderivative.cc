// The paper's tables 1 and 4 and its study of beta, and its figures 1 to 3 as paper.png. The other
// models that these need are trained in folders below the problem's own.

#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/tests/studies/paper.h>

#include <algorithm>
#include <format>
#include <map>

namespace UQDeepONet {
namespace {

using Changes = std::vector<std::string>;
using Variation = std::function<Problem(const Changes &)>;

/// Each member's answers to the test inputs.
class Ensemble {
public:
  Ensemble(const Problem &problem, const Samples &test) : test(test), answers(test.size()) {
    const CompiledModel model(model_of(problem).model);
    parallel_for("members", test.size(),
                 [&](std::size_t i) { answers[i] = model.predict_members(test.inputs.row(i)); });
  }

  std::size_t size() const { return answers[0].n_rows(); }

  /// Of `count` members, as an ensemble of their own.
  Marks marks(std::size_t count, std::size_t first = 0) const {
    UQDEEPONET_REQUIRE(first + count <= size(), "This study needs at least {} members.",
                       first + count);
    Marks result(test.size());
    for (std::size_t i = 0; i < test.size(); ++i) {
      const MatrixView<const double> members = answers[i].view().rows(first, count);
      Numbers mean(members.n_columns);
      for (std::size_t m = 0; m < count; ++m)
        for (std::size_t j = 0; j < mean.size(); ++j)
          mean[j] += members(m, j) / static_cast<double>(count);
      double variance = 0;
      for (std::size_t m = 0; m < count; ++m)
        variance += std::pow(distance(members.row(m), mean), 2) / static_cast<double>(count);
      result.errors[i] = 100 * distance(mean, test.outputs.row(i)) / norm(test.outputs.row(i));
      result.spreads[i] = 100 * std::sqrt(variance) / norm(test.outputs.row(i));
    }
    return result;
  }

  /// The worst error of each disjoint subset of that size.
  Numbers worst_errors(std::size_t count) const {
    Numbers worst;
    for (std::size_t first = 0; first + count <= size(); first += count)
      worst.push_back(quantile_of(marks(count, first).errors, 1));
    return worst;
  }

  /// For each test input, the mean of the members' own errors.
  Numbers single_errors() const {
    Numbers errors(test.size());
    for (std::size_t m = 0; m < size(); ++m) {
      const Marks single = marks(1, m);
      for (std::size_t i = 0; i < errors.size(); ++i)
        errors[i] += single.errors[i] / static_cast<double>(size());
    }
    return errors;
  }

private:
  const Samples &test;
  std::vector<Matrix<double>> answers;
};

/// The test inputs by their log variance, which shows beside the same draw at variance 1.
class Scales {
public:
  Scales(const Samples &test, const Variation &vary) {
    const Problem unit = vary({"Inputs/gaussian-process/Smallest log variance=0",
                               "Inputs/gaussian-process/Largest log variance=0"});
    Numbers input(test.inputs.n_columns());
    for (std::size_t i = 0; i < test.size(); ++i) {
      unit.source->draw({unit.settings.seed, SampleSet::test, i}, input);
      groups[std::round(200 * std::log10(norm(test.inputs.row(i)) / norm(input))) / 100].push_back(
          i);
    }
  }

  void print_heading() const {
    Numbers alphas;
    for (const auto &group : groups)
      alphas.push_back(group.first);
    print_row("alpha", alphas);
  }

  void print_means(const std::string &name, const Numbers &errors) const {
    Numbers means;
    for (const auto &group : groups)
      means.push_back(mean_of(picked(errors, group.second)));
    print_row(name, means);
  }

  std::string box_plots(const Marks &unscaled, const Marks &scaled, Gnuplot &plots) const {
    std::string script = "plot NaN lt 1 title 'unscaled loss', NaN lt 2 title 'scaled loss'";
    for (const auto &[alpha, inputs] : groups)
      for (const int type : {1, 2}) {
        const Numbers errors = picked((type == 1 ? unscaled : scaled).errors, inputs);
        script +=
            std::format(", {} using ({:g}):1:(0.14) with boxplot lt {} lw 1 pt 7 ps 0.3 notitle",
                        plots.table(transposed(as_row(Span<const double>(errors)))),
                        alpha + 0.18 * (type - 1.5), type);
      }
    return script + "\n";
  }

private:
  static Numbers picked(const Numbers &values, const std::vector<std::size_t> &indices) {
    Numbers result(indices.size());
    std::ranges::transform(indices, result.begin(), [&](std::size_t i) { return values[i]; });
    return result;
  }

  std::map<double, std::vector<std::size_t>> groups;
};

void print_worst_by_size(const Ensemble &ensemble) {
  std::array<Numbers, 3> rows;
  for (std::size_t count = 1; count <= ensemble.size(); count *= 2) {
    const Numbers worst = ensemble.worst_errors(count);
    for (std::size_t k = 0; k < rows.size(); ++k)
      rows[k].push_back(quantile_of(worst, 0.5 * static_cast<double>(k)));
  }
  print_row("Worst error of 1, 2, 4, ... members: the median subset", rows[1]);
  print_row("the best", rows[0]);
  print_row("the worst", rows[2]);
}

void reproduce(const Problem &problem, const Variation &vary) {
  const Samples test = samples_of(problem, SampleSet::test, problem.settings.n_test);
  const auto variant = [&](const std::string &name, std::size_t n_members, Changes changes) {
    changes.push_back(std::format("Surrogate/Ensemble size={}", n_members));
    changes.push_back("Output directory=" + (problem.output_directory() / name).string());
    return Ensemble(vary(changes), test);
  };
  const std::string no_prior = "Surrogate/Prior scale=0";
  const std::string no_scaling = "Surrogate/Scaled loss=false";
  constexpr std::size_t n_compared = 16;
  const Ensemble plain_unscaled = variant("plain-unscaled", 4, {no_prior, no_scaling});
  const Ensemble plain_scaled = variant("plain-scaled", 4, {no_prior});
  const Marks unscaled = variant("unscaled", n_compared, {no_scaling}).marks(n_compared);
  const Ensemble full(problem, test);
  const Marks scaled = full.marks(n_compared);

  const Scales scales(test, vary);
  scales.print_heading();
  scales.print_means("One DeepONet, unscaled", plain_unscaled.single_errors());
  scales.print_means("One DeepONet, scaled", plain_scaled.single_errors());
  scales.print_means("Ensemble, unscaled", unscaled.errors);
  scales.print_means("Ensemble, scaled", scaled.errors);
  print_row("Worst errors of the DeepONets, unscaled", plain_unscaled.worst_errors(1));
  print_row("and scaled", plain_scaled.worst_errors(1));
  unscaled.print("Ensemble, unscaled");
  scaled.print("Ensemble, scaled");
  full.marks(full.size()).print("All members");
  print_worst_by_size(full);

  constexpr std::size_t n_per_beta = 8;
  full.marks(n_per_beta).print("beta = 1");
  for (const std::string beta : {"0.1", "0.5", "10"})
    variant("beta-" + beta, n_per_beta, {"Surrogate/Prior scale=" + beta})
        .marks(n_per_beta)
        .print("beta = " + beta);

  Gnuplot plots;
  plots.figure(1100, 340,
               std::format("set multiplot layout 1,3\n"
                           "set logscale y\n"
                           "set xrange [-2.3:2.3]\n"
                           "set yrange [0.05:100]\n"
                           "set xlabel 'alpha'\n"
                           "set ylabel 'error, %'\n"
                           "set title 'one DeepONet'\n"
                           "{}set title '{} members'\n"
                           "{}set autoscale x\n"
                           "{}{} lt 1 pt 7 ps 0.3 notitle, {} lt 2 pt 7 ps 0.3 notitle",
                           scales.box_plots(plain_unscaled.marks(1), plain_scaled.marks(1), plots),
                           n_compared, scales.box_plots(unscaled, scaled, plots),
                           error_against_spread, plots.table(unscaled.table()),
                           plots.table(scaled.table())));
  write_text(problem.output_directory() / "paper.png", plots.draw()[0]);
}

} // namespace
} // namespace UQDeepONet

int main(int argc, char **argv) {
  using namespace UQDeepONet;
  return run_study(argc, argv, [&](const Problem &problem) {
    reproduce(problem, [&](Changes changes) {
      changes.insert(changes.begin(), argv + 2, argv + argc);
      return read_problem(argv[1], changes);
    });
  });
}
