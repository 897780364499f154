#pragma once

#include <uqdeeponet/surrogate/base/error.h>
#include <uqdeeponet/surrogate/training/train.h>

#include <gmock/gmock.h>

/// The statement throws an Error whose message holds the words.
#define EXPECT_ERROR(statement, words)                                                             \
  EXPECT_THAT([&] { statement; },                                                                  \
              ::testing::ThrowsMessage<::UQDeepONet::Error>(::testing::HasSubstr(words)))

namespace UQDeepONet {

/// A suite that runs on both executors.
class OnEachExecutor : public testing::TestWithParam<Schedule> {};

#define ON_EACH_EXECUTOR(Suite)                                                                    \
  INSTANTIATE_TEST_SUITE_P(                                                                        \
      Executors, Suite, testing::Values(Schedule::per_member, Schedule::lock_step),                \
      [](const auto &test) { return test.index == 0 ? "per_member" : "lock_step"; })

} // namespace UQDeepONet
