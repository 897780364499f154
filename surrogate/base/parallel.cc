#include <uqdeeponet/surrogate/base/kokkos_versions.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/base/quiet_floats.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

namespace UQDeepONet {
namespace {

using HostSpace = Kokkos::DefaultHostExecutionSpace;

std::atomic<unsigned> thread_limit = 0;
std::atomic<unsigned> gpu_index = 0;
thread_local bool inside_task = false;
thread_local bool owns_kokkos = false;

/// Kokkos' OpenMP space aborts when any thread but its starter makes a View, so this thread starts
/// Kokkos, runs every launch and ends it. A Kokkos that the program started is left to the program.
class KokkosThread {
public:
  KokkosThread() {
    if (Kokkos::is_initialized()) {
      pool_size = HostSpace().concurrency();
      return;
    }
    internal::count_gpus();
    thread = std::jthread([this](const std::stop_token &stop) { serve(stop); });
    run([this] {
      internal::start_kokkos(static_cast<int>(thread_limit), static_cast<int>(gpu_index));
      pool_size = HostSpace().concurrency();
    });
  }

  ~KokkosThread() {
    if (thread.joinable())
      run([] { Kokkos::finalize(); });
  }

  KokkosThread(const KokkosThread &) = delete;
  KokkosThread &operator=(const KokkosThread &) = delete;

  void run(const std::function<void()> &work) {
    const std::lock_guard one_caller(callers);
    std::packaged_task<void()> task([&work] {
      owns_kokkos = true;
      work();
    });
    std::future<void> done = task.get_future();
    if (thread.joinable()) {
      const std::lock_guard lock(mailbox);
      pending = std::move(task);
      arrived.notify_one();
    } else {
      task();
      owns_kokkos = false;
    }
    done.get();
  }

  unsigned pool_size = 1;

private:
  void serve(const std::stop_token &stop) {
    // Threads inherit the program's floating-point traps, and Kokkos' workers inherit from this
    // one.
    const QuietFloats quiet;
    while (true) {
      std::unique_lock lock(mailbox);
      if (!arrived.wait(lock, stop, [this] { return pending.valid(); }))
        return;
      std::packaged_task<void()> task = std::move(pending);
      lock.unlock();
      task();
    }
  }

  std::mutex callers;
  std::mutex mailbox;
  std::condition_variable_any arrived;
  std::packaged_task<void()> pending;
  /// Last, so that it is joined before the members that it uses are destroyed.
  std::jthread thread;
};

KokkosThread &kokkos_thread() {
  static KokkosThread thread;
  return thread;
}

} // namespace

void set_thread_limit(unsigned limit) {
  thread_limit = limit;
}

unsigned n_threads() {
  const unsigned pool_size = kokkos_thread().pool_size;
  const unsigned limit = thread_limit;
  return limit == 0 ? pool_size : std::min(limit, pool_size);
}

void select_gpu(unsigned index) {
  gpu_index = index;
}

bool has_gpu() {
  return internal::kokkos_has_gpu;
}

std::string describe_hardware() {
  const unsigned n = n_threads();
  // nvcc 13.5 fails to compile a call of std::format.
  return (has_gpu() ? "one GPU and " : "") + std::to_string(n) + (n == 1 ? " thread" : " threads") +
         " (Kokkos " + Kokkos::DefaultExecutionSpace::name() + ")";
}

void on_kokkos_thread(const std::function<void()> &work) {
  UQDEEPONET_REQUIRE(!inside_task,
                     "Kokkos kernels cannot be launched from inside a parallel task.");
  if (owns_kokkos)
    work();
  else
    kokkos_thread().run(work);
}

void parallel_for(const char *label, std::size_t n, const std::function<void(std::size_t)> &task) {
  if (inside_task || n <= 1) {
    for (std::size_t i = 0; i < n; ++i)
      task(i);
    return;
  }

  std::atomic<std::size_t> next = 0;
  std::exception_ptr failure;
  std::once_flag first_failure;
  // An exception that leaves a Kokkos kernel aborts the process.
  const auto work = [&](int /*worker*/) {
    inside_task = true;
    try {
      for (std::size_t i = next++; i < n; i = next++)
        task(i);
    } catch (...) {
      next = n;
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
    }
    inside_task = false;
  };
  const auto n_workers = static_cast<int>(std::min<std::size_t>(n_threads(), n));
  on_kokkos_thread([&] {
    Kokkos::parallel_for(label, Kokkos::RangePolicy<HostSpace>(0, n_workers).set_chunk_size(1),
                         work);
    HostSpace().fence();
  });
  if (failure)
    std::rethrow_exception(failure);
}

} // namespace UQDeepONet
