#include <uqdeeponet/surrogate/evaluation/at_points.h>
#include <uqdeeponet/surrogate/kernels/operation_counts.h>
#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/small_burgers.h>

#include <future>

namespace {
thread_local std::size_t n_allocations = 0;
} // namespace

// Sanitizers replace these functions themselves.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define COUNTS_ALLOCATIONS

// Matrix allocates through the first of these, and everything else through the second.
extern "C" void *__libc_memalign(std::size_t, std::size_t); // NOLINT(bugprone-reserved-identifier)
extern "C" void *__libc_malloc(std::size_t);                // NOLINT(bugprone-reserved-identifier)

extern "C" int posix_memalign(void **memory, std::size_t alignment, std::size_t size) noexcept {
  ++n_allocations;
  *memory = __libc_memalign(alignment, size);
  return *memory == nullptr ? ENOMEM : 0;
}

extern "C" void *malloc(std::size_t size) noexcept {
  ++n_allocations;
  return __libc_malloc(size);
}
#endif

namespace UQDeepONet {
namespace {

class Compiled : public testing::Test {
protected:
  CompiledModel trained(Trunk trunk, Recipe recipe = Recipe::standard) const {
    SurrogateSettings settings = SmallBurgers::settings();
    settings.trunk = trunk;
    settings.recipe = recipe;
    settings.ensemble_size = 5;
    return CompiledModel(
        train_quietly(problem.training, problem.layout, settings, {Schedule::per_member}));
  }

  std::vector<CompiledModel> all_kinds() const {
    return {trained(Trunk::pod), trained(Trunk::learned), trained(Trunk::learned, Recipe::paper)};
  }

  SmallBurgers problem;
  const Matrix<double> &inputs = problem.test.inputs;
};

TEST_F(Compiled, MatchesTheMembersEvaluatedOneByOne) {
  const Matrix<double> grid = problem.layout.output_points.coordinates();
  for (const CompiledModel &model : all_kinds()) {
    const AllAnswers answers(model, inputs);
    double mean_gap = 0;
    double deviation_gap = 0;
    double score_gap = 0;
    for (std::size_t i = 0; i < 20; ++i) {
      const PointValues plain = predict_at_points(model.model(), inputs.row(i), grid);
      const double spread = norm(plain.deviation);
      mean_gap += distance(answers.means.row(i), plain.mean) / spread / 20;
      deviation_gap += relative_error(answers.deviations.row(i), plain.deviation) / 20;
      score_gap += std::abs(answers.assessments[i].score * norm(plain.mean) / spread - 1) / 20;
    }
    EXPECT_LT(mean_gap, model.model().has_learned_trunk() ? 0.2 : 0.001);
    EXPECT_LT(deviation_gap, 0.05);
    // The score counts the period's repeated column before the roll, and `spread` after it.
    EXPECT_LT(score_gap, 0.05);
  }
}

TEST_F(Compiled, SingleBatchedAndConcurrentQueriesHaveTheSameBits) {
  const CompiledModel model = trained(Trunk::pod);
  const AllAnswers batch(model, inputs);
  const auto ask_singly = [&] {
    Matrix<double> means(inputs.n_rows(), problem.layout.n_outputs());
    Matrix<double> deviations = means;
    for (std::size_t i = 0; i < inputs.n_rows(); ++i)
      EXPECT_EQ(model.predict(inputs.row(i), Gate::open(), means.row(i), deviations.row(i)).score,
                batch.assessments[i].score);
    EXPECT_EQ(means, batch.means);
    EXPECT_EQ(deviations, batch.deviations);
  };
  auto other = std::async(std::launch::async, ask_singly);
  ask_singly();
  other.get();
}

TEST_F(Compiled, DeviceAgreesWithHost) {
  for (const CompiledModel &model : all_kinds()) {
    Matrix<double> many(1100, inputs.n_columns()); // more than one block
    for (std::size_t i = 0; i < many.n_rows(); ++i)
      problem.field.draw(RandomKey(5, Stream::inputs)[i], many.row(i));
    const AllAnswers host(model, many);
    const AllAnswers device(model, many, Place::device);
    EXPECT_LT(relative_error(device.means, host.means), 1e-5);
    EXPECT_LT(relative_error(device.deviations, host.deviations), 1e-3);
    for (std::size_t i = 0; i < many.n_rows(); ++i)
      EXPECT_NEAR(device.assessments[i].score / host.assessments[i].score, 1, 1e-3);
  }
}

TEST_F(Compiled, ModelStaysOnTheDeviceBetweenBatches) {
  const CompiledModel model = trained(Trunk::pod);
  const AllAnswers first(model, inputs, Place::device);
  // Another model in between must neither evict nor replace it.
  const AllAnswers other(trained(Trunk::learned), inputs, Place::device);
  get_operation_counts() = {};
  const AllAnswers second(model, inputs, Place::device);
  EXPECT_EQ(get_operation_counts().uploaded_bytes,
            sizeof(float) * inputs.n_rows() * (model.model().input.n_features() + 1));
  EXPECT_EQ(second.means, first.means);
  EXPECT_FALSE(other.means == first.means);
}

TEST_F(Compiled, ASingleQueryDoesNotAllocate) {
#ifndef COUNTS_ALLOCATIONS
  GTEST_SKIP() << "Allocations cannot be counted under a sanitizer.";
#endif
  const std::size_t before_training = n_allocations;
  const CompiledModel model = trained(Trunk::pod);
  ASSERT_GT(n_allocations, before_training);
  Matrix<double> fields(2, problem.layout.n_outputs());
  model.predict(inputs.row(0), Gate::open(), fields.row(0), fields.row(1));
  const std::size_t before = n_allocations;
  model.predict(inputs.row(1), Gate::open(), fields.row(0), fields.row(1));
  EXPECT_EQ(n_allocations, before);
}

TEST_F(Compiled, RefusedRowsStayUntouchedAndSpoilNoOthers) {
  const CompiledModel model = trained(Trunk::pod);
  const AllAnswers clean(model, inputs);
  Matrix<double> spoilt = inputs;
  spoilt(1, 4) = std::nan("");
  scale(spoilt.row(2), 1e300);
  scale(spoilt.row(3), 1e60);
  for (const Place place : {Place::host, Place::device}) {
    const AllAnswers answers(model, spoilt, place);
    for (const std::size_t i : {1, 2, 3}) {
      EXPECT_EQ(Gate::open().decide(answers.assessments[i]), Reason::not_finite);
      EXPECT_EQ(norm(answers.means.row(i)), 0);
    }
    EXPECT_LT(relative_error(answers.means.row(4), clean.means.row(4)), 1e-5);
  }
  EXPECT_ERROR(model.predict(inputs.row(0).subspan(0, 5), Gate::open(), {}), "has 5 values");
}

TEST_F(Compiled, GuardSeesWhatLiesOutsideTheInputBasis) {
  const CompiledModel model = trained(Trunk::pod);
  Gate guard = Gate::open();
  guard.limits[Guard::outside_basis] = 1e-3;
  const auto n_accepted = [&](const auto &change) {
    int count = 0;
    for (std::size_t i = 0; i < inputs.n_rows(); ++i) {
      std::vector<double> input(inputs.row(i).begin(), inputs.row(i).end());
      for (std::size_t j = 0; j < input.size(); ++j)
        input[j] += change(j);
      count += guard.decide(model.predict(input, guard, {})) == Reason::accepted ? 1 : 0;
    }
    return count;
  };
  EXPECT_GE(n_accepted([](std::size_t) { return 0.; }), 66);
  EXPECT_EQ(n_accepted([](std::size_t) { return 0.002; }), 0);
  EXPECT_EQ(n_accepted([](std::size_t j) { return j % 2 == 0 ? 0.002 : -0.002; }), 0);
  EXPECT_EQ(n_accepted([](std::size_t j) { return j == 32 ? 0.01 : 0.; }), 0);
}

TEST_F(Compiled, BothTrunksAnswerBetweenGridPoints) {
  const Burgers finer({0.05, 1, 0.5, 33, 97, 41});
  const Matrix<double> points = finer.layout().output_points.coordinates();
  std::vector<double> truth(points.n_rows());
  std::vector<double> on_grid(problem.layout.n_outputs());
  for (const Trunk trunk : {Trunk::pod, Trunk::learned}) {
    const CompiledModel model = trained(trunk);
    for (std::size_t i = 0; i < 5; ++i) {
      finer.solve(inputs.row(i), truth);
      model.predict(inputs.row(i), Gate::open(), on_grid);
      EXPECT_LT(relative_error(predict_at_points(model.model(), inputs.row(i), points).mean, truth),
                1.2 * relative_error(on_grid, problem.test.outputs.row(i)) + 2e-4);
    }
  }
  const std::vector<double> too_late = {0.6, 0.5};
  EXPECT_ERROR(predict_at_points(trained(Trunk::pod).model(), inputs.row(0),
                                 as_row(Span<const double>(too_late))),
               "t = 0.6");
}

} // namespace
} // namespace UQDeepONet
