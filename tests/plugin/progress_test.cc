#include <uqdeeponet/plugin/pipeline/console_progress.h>
#include <uqdeeponet/tests/support/checks.h>

#include <sstream>
#include <thread>

namespace UQDeepONet {
namespace {

std::string shown_half_way(bool is_terminal) {
  std::ostringstream out;
  ConsoleProgress progress(out, is_terminal);
  progress.begin("Training", 10);
  std::this_thread::sleep_for(std::chrono::milliseconds(150));
  progress.advance(5);
  return out.str();
}

TEST(ConsoleProgress, DrawsABarWithTheTimeLeftOnlyOnATerminal) {
  EXPECT_THAT(shown_half_way(true), testing::ContainsRegex("#{20}\\.{20}\\] 50%, [0-9]+ s left"));
  EXPECT_EQ(shown_half_way(false), "Training\n");
}

} // namespace
} // namespace UQDeepONet
