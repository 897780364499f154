#include <uqdeeponet/surrogate/base/capture_error.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <gmock/gmock.h>

namespace UQDeepONet {
namespace {

using testing::StartsWith;
using testing::StrEq;
using testing::ThrowsMessage;

TEST(Require, EvaluatesArgumentsOnlyOnFailure) {
  int n_evaluations = 0;
  const auto check = [&](bool condition) { UQDEEPONET_REQUIRE(condition, "{}", ++n_evaluations); };
  check(true);
  EXPECT_EQ(n_evaluations, 0);
  EXPECT_THROW(check(false), Error);
  EXPECT_EQ(n_evaluations, 1);
}

TEST(Require, CopiesBracesInArgumentsVerbatim) {
  const std::string file_name = "run{0}{.npy";
  EXPECT_THAT([&] { UQDEEPONET_REQUIRE(file_name.empty(), "Cannot read {}.", file_name); },
              ThrowsMessage<Error>(StrEq("Cannot read run{0}{.npy.")));
}

TEST(Require, FunctionStreamsItsParts) {
  EXPECT_NO_THROW(require(true, "unused"));
  EXPECT_THAT([] { require(false, std::string("{}"), " is ", 1. / 3); },
              ThrowsMessage<Error>(StrEq("{} is 0.333333")));
}

TEST(CaptureError, ReturnsTheResultOrTheMessage) {
  EXPECT_EQ(capture_error([] { return 7; }), 7);
  EXPECT_TRUE(capture_error([] {}).has_value());
  EXPECT_EQ(capture_error([] { throw std::range_error("too large"); }).error_or(""), "too large");
}

TEST(CaptureError, NeverReturnsAnEmptyMessage) {
  EXPECT_THAT(capture_error([] { throw Error(""); }).error_or(""), StartsWith("An exception"));
  EXPECT_THAT(capture_error([] { throw std::bad_alloc(); }).error_or(""),
              StartsWith("Out of memory"));
}

TEST(CaptureError, PropagatesOtherExceptionTypes) {
  struct Cancellation {};
  EXPECT_THROW(std::ignore = capture_error([] { throw Cancellation(); }), Cancellation);
}

} // namespace
} // namespace UQDeepONet
