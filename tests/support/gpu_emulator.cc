#include <uqdeeponet/surrogate/base/require.h>
#include <uqdeeponet/tests/support/gpu_emulator.h>

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>

#include <cstring>
#include <deque>

namespace UQDeepONet::gpu {
namespace {

using boost::context::fiber;

/// Where a thread has stopped.
enum class State { running, shuffle, multiply_add, barrier, finished };

struct Copy {
  void *to;
  std::array<std::byte, 16> bytes;
  int size;
};

struct Thread {
  fiber context;
  State state = State::running;
  /// Closed groups, and then the open one.
  std::deque<std::vector<Copy>> copies{1};

  // The operands and results of a warp's collective operation.
  Accumulator values = {};
  Fragment fragment = {};
  std::array<std::uint32_t, 2> right = {};
  int mask = 0;
};

struct Block {
  int index = 0;
  int member = 0;
  std::vector<Thread> threads;
  int current = 0;
  fiber scheduler;
  std::vector<Vector4<std::uint32_t>> shared;
  std::string error;
} *block = nullptr;

Thread &get_thread() {
  return block->threads[block->current];
}

void suspend(State state) {
  get_thread().state = state;
  block->scheduler = std::move(block->scheduler).resume();
}

void check_shared_address(const void *address, std::size_t size) {
  const auto offset = reinterpret_cast<std::uintptr_t>(address) -
                      reinterpret_cast<std::uintptr_t>(block->shared.data());
  if (offset % size != 0 || offset >= 16 * block->shared.size())
    block->error = "A shared address is misaligned or out of range.";
}

void start_copy(void *shared, const void *global, int n_valid_bytes, int size) {
  check_shared_address(shared, size);
  if (reinterpret_cast<std::uintptr_t>(global) % size != 0)
    block->error = "The source of an asynchronous copy is misaligned.";
  Copy copy{shared, {}, size};
  std::memcpy(copy.bytes.data(), global, n_valid_bytes);
  // Until the copy is awaited, its destination is undefined.
  std::memset(shared, 0xff, size);
  get_thread().copies.back().push_back(copy);
}

float decode_tf32(std::uint32_t bits) {
  return std::bit_cast<float>(bits & 0xffffe000U);
}

void run_multiply_add(std::span<Thread> warp) {
  for (int lane = 0; lane < warp_size; ++lane)
    for (int r = 0; r < 4; ++r) {
      const int row = lane / 4 + r / 2 * 8;
      const int column = 2 * (lane % 4) + r % 2;
      double sum = warp[lane].values[r];
      for (int k = 0; k < 8; ++k)
        sum += double{decode_tf32(warp[row % 8 * 4 + k % 4].fragment[row / 8 + k / 4 * 2])} *
               decode_tf32(warp[4 * column + k % 4].right[k / 4]);
      warp[lane].values[r] = static_cast<float>(sum);
    }
}

/// Runs a warp until it reaches a barrier or ends, and returns which.
State run_warp(int first) {
  const std::span<Thread> warp = std::span(block->threads).subspan(first, warp_size);
  while (true) {
    for (int lane = 0; lane < warp_size; ++lane) {
      block->current = first + lane;
      warp[lane].context = std::move(warp[lane].context).resume();
    }
    const State state = warp[0].state;
    UQDEEPONET_REQUIRE(std::ranges::count(warp, state, &Thread::state) == warp_size,
                       "The lanes of a warp diverged at a collective operation.");
    if (state == State::barrier || state == State::finished)
      return state;
    if (state == State::shuffle)
      for (int lane = 0; lane < warp_size; ++lane)
        warp[lane].values[1] = warp[lane ^ warp[lane].mask].values[0];
    else
      run_multiply_add(warp);
  }
}

} // namespace

int get_thread_index() {
  return block->current;
}
int get_block_index() {
  return block->index;
}
int get_member_index() {
  return block->member;
}
void synchronize_block() {
  suspend(State::barrier);
}
float shuffle_xor(float value, int mask) {
  get_thread().values[0] = value;
  get_thread().mask = mask;
  suspend(State::shuffle);
  return get_thread().values[1];
}

void copy_4_async(void *shared, const void *global, int n_valid_bytes) {
  start_copy(shared, global, n_valid_bytes, 4);
}
void copy_16_async(void *shared, const void *global, int n_valid_bytes) {
  start_copy(shared, global, n_valid_bytes, 16);
}
void commit_copies() {
  get_thread().copies.emplace_back();
}
void wait_for_copy_groups(int n_pending) {
  for (auto &groups = get_thread().copies; to_int(groups.size()) > n_pending + 1;
       groups.pop_front())
    for (const Copy &copy : groups.front())
      std::memcpy(copy.to, copy.bytes.data(), copy.size);
}

std::uint32_t round_to_tf32(float value) {
  return (std::bit_cast<std::uint32_t>(value) + (std::isnan(value) ? 0 : 0x1000U)) & 0xffffe000U;
}

void multiply_add_tf32(Accumulator &c, const Fragment &a, std::uint32_t b0, std::uint32_t b1) {
  get_thread().values = c;
  get_thread().fragment = a;
  get_thread().right = {b0, b1};
  suspend(State::multiply_add);
  c = get_thread().values;
}

} // namespace UQDeepONet::gpu

namespace UQDeepONet {

void emulate_grid(const gpu::LaunchShape &shape, int n_members, int block_size,
                  const std::function<void(void *)> &kernel) {
  using namespace gpu;
  static boost::context::pooled_fixedsize_stack stacks(std::size_t{64} << 10U);
  for (int i = 0; i < n_members * shape.n_blocks; ++i) {
    Block state;
    block = &state;
    state.index = i % shape.n_blocks;
    state.member = i / shape.n_blocks;
    state.shared.assign(divide_up(shape.shared_bytes, 16), {{~0U, ~0U, ~0U, ~0U}});
    state.threads = std::vector<Thread>(block_size);
    for (Thread &thread : state.threads)
      thread.context = fiber(std::allocator_arg, stacks, [&](fiber &&scheduler) {
        state.scheduler = std::move(scheduler);
        kernel(state.shared.data());
        thread.state = State::finished;
        return std::move(state.scheduler);
      });

    for (State stop = State::barrier; stop == State::barrier;) {
      stop = run_warp(0);
      for (int first = warp_size; first < block_size; first += warp_size)
        UQDEEPONET_REQUIRE(run_warp(first) == stop, "Only some warps reached a barrier.");
    }
    UQDEEPONET_REQUIRE(state.error.empty(), "{}", state.error);
  }
  block = nullptr;
}

} // namespace UQDeepONet
