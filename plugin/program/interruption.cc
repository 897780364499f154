#include <uqdeeponet/plugin/program/interruption.h>

#include <atomic>
#include <csignal>
#include <string_view>
#include <unistd.h>

namespace UQDeepONet {
namespace {

std::atomic<int> received = 0;

void note(int signal) {
  received = signal;
  constexpr std::string_view message =
      "\nFinishing the present step. Ctrl-C again stops at once.\n";
  [[maybe_unused]] const ssize_t ignored = write(STDERR_FILENO, message.data(), message.size());
}

} // namespace

Interruptible::Interruptible(Progress &listener) : listener(listener) {
  struct sigaction action = {};
  action.sa_handler = note;
  action.sa_flags = SA_RESTART;
  sigaction(SIGTERM, &action, nullptr);
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
}

void Interruptible::allow_stop() {
  if (received != 0)
    throw Interruption();
}

int Interruptible::signal() {
  return received;
}

} // namespace UQDeepONet
