#include <uqdeeponet/surrogate/base/capture_error.h>
#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/random_task.h>

#include <atomic>
#include <map>
#include <mutex>

namespace UQDeepONet {
namespace {

struct InMemory : Checkpoints {
  std::vector<float> load(std::uint64_t key) const override {
    const std::lock_guard lock(mutex);
    return states[key];
  }
  void save(std::uint64_t key, Span<const float> state) const override {
    const std::lock_guard lock(mutex);
    states[key].assign(state.begin(), state.end());
  }

  mutable std::mutex mutex;
  mutable std::map<std::uint64_t, std::vector<float>> states;
};

struct StopsSoon : Progress {
  void allow_stop() override { UQDEEPONET_REQUIRE(++n_calls < 7, "Stopped."); }
  std::atomic<int> n_calls = 0;
};

using Resuming = OnEachExecutor;
ON_EACH_EXECUTOR(Resuming);

TEST_P(Resuming, ATrainingThatIsStoppedOverAndOverEndsWithTheSameBits) {
  for (const Optimizer optimizer : {Optimizer::adam, Optimizer::soap}) {
    Task task = random_task({});
    task.optimizer = optimizer;
    task.keeps_best = optimizer == Optimizer::soap;
    task.n_steps = 1100;
    Progress silent;
    const Matrix<float> undisturbed = train({task}, 3, {GetParam()}, silent)[0].rows;

    const InMemory checkpoints;
    const Resources resources{GetParam(), {}, 0, &checkpoints};
    Matrix<float> resumed;
    int n_attempts = 0;
    for (; resumed.empty() && n_attempts < 30; ++n_attempts) {
      StopsSoon progress;
      std::ignore = capture_error([&] { resumed = train({task}, 3, resources, progress)[0].rows; });
    }
    EXPECT_GT(n_attempts, 4);
    EXPECT_EQ(resumed, undisturbed);

    // Other data must not meet these checkpoints.
    auto data = std::make_shared<TrainingData>(*task.data);
    data->targets(0, 0) += 1;
    task.data = data;
    EXPECT_FALSE(train({task}, 3, resources, silent)[0].rows == undisturbed);
  }
}

/// Saves at every chance, and dies before the third save is whole.
struct DiesWhileSaving : InMemory {
  double seconds_between_saves() const override { return 0; }
  void save(std::uint64_t key, Span<const float> state) const override {
    UQDEEPONET_REQUIRE(++n_saves % 3 != 0, "Killed.");
    InMemory::save(key, state);
  }
  mutable std::atomic<int> n_saves = 0;
};

TEST_P(Resuming, ATrainingThatIsKilledGoesOnFromItsLastPeriodicSave) {
  Task task = random_task({});
  task.n_steps = 400;
  Progress silent;
  const DiesWhileSaving checkpoints;
  Matrix<float> resumed;
  int n_attempts = 0;
  for (; resumed.empty() && n_attempts < 50; ++n_attempts)
    std::ignore = capture_error(
        [&] { resumed = train({task}, 1, {GetParam(), {}, 0, &checkpoints}, silent)[0].rows; });
  EXPECT_GT(n_attempts, 3);
  EXPECT_EQ(resumed, train({task}, 1, {GetParam()}, silent)[0].rows);
}

} // namespace
} // namespace UQDeepONet
