#include <uqdeeponet/plugin/mpi/deal_out.h>

#include <list>
#include <utility>

namespace UQDeepONet {
namespace {

/// The number of the next job, which ranks advance without disturbing the root. If a rank throws,
/// the job is aborted, so nothing here cleans up collectively in a destructor.
class Counter {
public:
  explicit Counter(const Ranks &ranks) : shared(ranks.size() > 1) {
    if (!shared)
      return;
    std::uint64_t *value = nullptr;
    MPI_Win_allocate(sizeof(*value), sizeof(*value), MPI_INFO_NULL, ranks.communicator(),
                     static_cast<void *>(&value), &window);
    MPI_Win_lock_all(0, window);
    *value = 0;
    MPI_Win_sync(window);
    MPI_Barrier(ranks.communicator());
  }

  std::uint64_t take(std::uint64_t count) {
    if (!shared)
      return std::exchange(last, last + count);
    MPI_Fetch_and_op(&count, &last, MPI_UINT64_T, 0, 0, MPI_SUM, window);
    MPI_Win_flush(0, window);
    return last;
  }

  void finish() {
    if (!shared)
      return;
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
  }

private:
  bool shared;
  std::uint64_t last = 0;
  MPI_Win window = MPI_WIN_NULL;
};

/// The first job's number, then the rows.
struct Message {
  std::vector<double> numbers;
  MPI_Request request = MPI_REQUEST_NULL;

  bool arrived() {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  }
};

constexpr int tag = 0;

// Requests complete in Message::arrived(), where the analyzer does not look.
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)
void send(MPI_Comm group, std::list<Message> &in_flight, std::vector<double> numbers) {
  Message &message = in_flight.emplace_back(Message{std::move(numbers)});
  MPI_Isend(message.numbers.data(), static_cast<int>(message.numbers.size()), MPI_DOUBLE, 0, tag,
            group, &message.request);
}

void start_receiving(MPI_Comm group, std::list<Message> &in_flight) {
  while (true) {
    int waiting = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, group, &waiting, &status);
    if (waiting == 0)
      return;
    int count = 0;
    MPI_Get_count(&status, MPI_DOUBLE, &count);
    Message &message = in_flight.emplace_back(Message{std::vector<double>(count)});
    MPI_Irecv(message.numbers.data(), count, MPI_DOUBLE, status.MPI_SOURCE, tag, group,
              &message.request);
  }
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

} // namespace

void deal_out(const Ranks &ranks, const Jobs &jobs) {
  std::size_t n_received = 0;
  const auto receive = [&](Span<const double> numbers) {
    auto job = static_cast<std::size_t>(numbers[0]);
    for (std::size_t start = 1; start < numbers.size(); start += jobs.row_size, ++n_received)
      jobs.receive(job++, numbers.subspan(start, jobs.row_size));
  };
  std::list<Message> in_flight;
  const auto poll = [&] {
    if (ranks.is_root() && ranks.size() > 1)
      start_receiving(ranks.communicator(), in_flight);
    in_flight.remove_if([&](Message &message) {
      const bool done = message.arrived();
      if (done && ranks.is_root())
        receive(message.numbers);
      return done;
    });
  };

  // Quick jobs go in growing batches, within a size that stays in cache.
  constexpr double batch_seconds = 0.02;
  const std::size_t largest_batch =
      std::max((std::size_t{1} << 19U) / jobs.row_size, jobs.n_workers);
  std::size_t batch = jobs.n_workers;
  Counter counter(ranks);
  std::vector<double> numbers;
  for (std::size_t first = counter.take(batch); first < jobs.n_jobs; first = counter.take(batch)) {
    const std::size_t count = std::min(batch, jobs.n_jobs - first);
    numbers.resize(1 + count * jobs.row_size);
    numbers[0] = static_cast<double>(first);
    const Stopwatch watch;
    jobs.run(first, {&numbers[1], count, jobs.row_size, jobs.row_size});
    if (watch.seconds() < batch_seconds)
      batch = std::min(2 * batch, largest_batch);
    if (ranks.is_root())
      receive(numbers);
    else
      send(ranks.communicator(), in_flight, std::exchange(numbers, {}));
    poll();
  }
  while (!in_flight.empty() || (ranks.is_root() && n_received < jobs.n_jobs))
    poll();
  counter.finish();
}

} // namespace UQDeepONet
