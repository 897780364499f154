#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/surrogate/base/vectorized.h>
#include <uqdeeponet/surrogate/evaluation/compiled_model.h>
#include <uqdeeponet/surrogate/evaluation/device_queries.h>
#include <uqdeeponet/surrogate/kernels/scratch.h>

namespace UQDeepONet {
namespace {

/// Queries times members from which a batch is worth sending the model to a GPU.
constexpr std::size_t large_batch = 1U << 14U;

std::shared_ptr<const Model> validated(Model model) {
  model.validate();
  return std::make_shared<const Model>(std::move(model));
}

double mean_square_norm(MatrixView<const float> rows) {
  double total = 0;
  host_sum_rows<float>(
      rows.n_rows, rows.n_columns,
      [rows](std::size_t i, std::size_t k) { return rows(i, k) * rows(i, k); },
      [&](std::size_t, float sum) { total += sum; });
  return total / static_cast<double>(rows.n_rows);
}

} // namespace

CompiledModel::CompiledModel(Model model)
    : source(validated(std::move(model))), frame(*source), branches(*source) {
  for (const Component &part : source->components)
    bases.emplace_back(part.basis);
}

Assessment CompiledModel::predict(Span<const double> input, const Gate &gate, Span<double> mean,
                                  Span<double> deviation) const {
  Assessment assessment;
  const Predictions results{{&assessment, 1}, as_row(mean), as_row(deviation)};
  check_sizes(as_row(input), results);
  predict_block(as_row(input), gate, results, 0, 1);
  return assessment;
}

void CompiledModel::predict(MatrixView<const double> inputs, const Gate &gate,
                            const Predictions &results, Place place) const {
  check_sizes(inputs, results);
  if (place == Place::device || (place == Place::automatic && has_gpu() &&
                                 inputs.n_rows * source->n_members() >= large_batch))
    return internal::predict_on_device(source, frame, inputs, gate, results);
  parallel_for_blocks("queries", inputs.n_rows, block_size,
                      [&](std::size_t first, std::size_t count) {
                        predict_block(inputs, gate, results, first, count);
                      });
}

Matrix<double> CompiledModel::predict_members(Span<const double> input) const {
  Assessment assessment;
  check_sizes(as_row(input), {{&assessment, 1}});
  std::vector<double> canonical(input.size());
  Matrix<float> features(1, source->input.n_features());
  const Transform transform = frame.enter(input, canonical, features, assessment);
  UQDEEPONET_REQUIRE(std::isfinite(assessment.score), "The input is not finite.");
  const std::size_t width = branches.width();
  Matrix<float> mean(1, width);
  Matrix<float> members(source->n_members(), width);
  branches.evaluate(features, mean, as_row(Span<float>(members)));
  for (std::size_t i = 0; i < members.size(); ++i)
    members.data()[i] += mean(0, i % width);

  Matrix<double> answers(members.n_rows(), source->layout.n_outputs());
  for (std::size_t c = 0; c < bases.size(); ++c) {
    const MatrixView<const float> cores =
        bases[c].cores(members.view().columns(branches.start(c), width - branches.start(c)));
    for (std::size_t m = 0; m < members.n_rows(); ++m)
      frame.write_mean(c, transform, bases[c].field(cores.row(m)), answers.row(m));
  }
  return answers;
}

void CompiledModel::check_sizes(MatrixView<const double> inputs, const Predictions &results) const {
  const Layout &layout = source->layout;
  UQDEEPONET_REQUIRE(inputs.n_columns == layout.n_inputs(),
                     "An input has {} values, but the model takes {}.", inputs.n_columns,
                     layout.n_inputs());
  UQDEEPONET_REQUIRE(results.assessments.size() == inputs.n_rows,
                     "There is room for {} assessments of {} inputs.", results.assessments.size(),
                     inputs.n_rows);
  for (const MatrixView<double> &fields : {results.means, results.deviations})
    UQDEEPONET_REQUIRE(fields.empty() || (fields.n_rows == inputs.n_rows &&
                                          fields.n_columns == layout.n_outputs()),
                       "There is room for {} outputs of {} values, but the model gives {} of {}.",
                       fields.n_rows, fields.n_columns, inputs.n_rows, layout.n_outputs());
}

void CompiledModel::predict_block(MatrixView<const double> inputs, const Gate &gate,
                                  const Predictions &results, std::size_t first,
                                  std::size_t count) const {
  [[maybe_unused]] const FlushDenormals flush;
  thread_local std::vector<double> canonical;
  thread_local std::array<Scratch, 3> scratch;
  canonical.resize(inputs.n_columns);
  const std::size_t width = branches.width();
  const std::size_t n_members = source->n_members();
  const MatrixView<float> features = scratch[0].matrix(count, source->input.n_features());
  const MatrixView<float> means = scratch[1].matrix(count, width);
  const MatrixView<float> deviations = scratch[2].matrix(count, n_members * width);
  const auto deviations_of = [&](std::size_t i, std::size_t c) {
    return MatrixView<const float>{&deviations(i, branches.start(c)), n_members,
                                   branches.start(c + 1) - branches.start(c), width};
  };

  std::array<Transform, block_size> transforms;
  for (std::size_t i = 0; i < count; ++i)
    transforms[i] = frame.enter(inputs.row(first + i), canonical, features.row(i),
                                results.assessments[first + i]);
  branches.evaluate(features, means, deviations);

  // The accepted queries' means move to the leading rows: refused ones never build a field.
  std::array<std::size_t, block_size> accepted = {};
  std::size_t n_accepted = 0;
  for (std::size_t i = 0; i < count; ++i) {
    Assessment &assessment = results.assessments[first + i];
    for (std::size_t c = 0; c < bases.size(); ++c)
      frame.assess(c, means.row(i).subspan(branches.start(c), width - branches.start(c)),
                   mean_square_norm(deviations_of(i, c)), assessment);
    if (gate.decide(assessment) != Reason::accepted)
      continue;
    if (n_accepted < i)
      assign(means.rows(n_accepted, 1), means.rows(i, 1));
    accepted[n_accepted++] = i;
  }

  for (std::size_t c = 0; c < bases.size(); ++c) {
    if (!results.means.empty()) {
      const MatrixView<const float> cores = bases[c].cores(
          means.rows(0, n_accepted).columns(branches.start(c), width - branches.start(c)));
      for (std::size_t a = 0; a < n_accepted; ++a)
        frame.write_mean(c, transforms[accepted[a]], bases[c].field(cores.row(a)),
                         results.means.row(first + accepted[a]));
    }
    for (std::size_t a = 0; a < n_accepted && !results.deviations.empty(); ++a)
      frame.write_deviation(c, transforms[accepted[a]],
                            bases[c].variance(deviations_of(accepted[a], c)),
                            results.deviations.row(first + accepted[a]));
  }
}

} // namespace UQDeepONet
