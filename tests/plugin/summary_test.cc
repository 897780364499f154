#include <uqdeeponet/plugin/pipeline/summary.h>
#include <uqdeeponet/tests/support/checks.h>

namespace UQDeepONet {
namespace {

TEST(Summary, CountsErrorsSharesAndRanks) {
  Summary summary;
  summary.promise.tolerance = 0.25;
  summary.gate = {3};
  const double failed = std::numeric_limits<double>::infinity();
  summary.measure({{{1}, 0.1}, {{2}, 0.3}, {{3}, 0.2}, {{4}, 0.4}, {{1}, failed}});
  EXPECT_DOUBLE_EQ(summary.mean_error, 0.25);
  EXPECT_DOUBLE_EQ(summary.max_error, 0.4);
  EXPECT_DOUBLE_EQ(summary.rank_correlation, 0.8);
  EXPECT_DOUBLE_EQ(summary.economy.accepted, 0.8);
  EXPECT_DOUBLE_EQ(summary.missed, 0.5);
}

TEST(Summary, SpeedUpCountsFallbacksAuditsAndSetUp) {
  Summary summary;
  summary.economy = {100, 2, 1, 7700, 0.9, 0.125};
  EXPECT_DOUBLE_EQ(summary.economy.speed_up_per_answer(), 50);
  EXPECT_DOUBLE_EQ(summary.economy.overall_speed_up(), 100 / (0.9 * 14.5 + 0.1 * 101));
  EXPECT_EQ(summary.economy.break_even_calls(), 101);
  summary.economy.seconds_per_solve = 2;
  EXPECT_THAT(summary.table(), testing::HasSubstr("does not pay"));
  EXPECT_THAT(summary.json(), testing::HasSubstr("\"break_even_calls\": null"));
}

} // namespace
} // namespace UQDeepONet
