#include <uqdeeponet/plugin/mpi/ranks.h>
#include <uqdeeponet/surrogate/base/capture_error.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <numeric>
#include <sched.h>

namespace UQDeepONet {
namespace {

/// MPI counts are ints.
template <class T, class Call>
void in_pieces(Span<T> values, const Call &call) {
  constexpr std::size_t piece = std::size_t{1} << 27U;
  for (std::size_t first = 0; first < values.size(); first += piece)
    call(&values[first], to_int(std::min(piece, values.size() - first)));
}

template <class T>
void reduce(MPI_Comm group, Span<T> values, MPI_Datatype type, MPI_Op operation) {
  in_pieces(values, [&](T *piece, int count) {
    MPI_Allreduce(MPI_IN_PLACE, piece, count, type, operation, group);
  });
}

} // namespace

Ranks::Ranks(MPI_Comm communicator) : group(communicator) {
  int rank = 0;
  int size = 1;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &size);
  own_rank = rank;
  n_ranks = size;
}

void Ranks::share_node(unsigned n_threads) const {
  if (n_ranks == 1)
    return set_thread_limit(n_threads);

  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(group, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  select_gpu(Ranks(node).rank());

  // The launcher may have bound ranks to cores, to sockets or not at all. Each core is split among
  // the ranks that may run on it.
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof(allowed), &allowed);
  std::vector<int> own(CPU_SETSIZE);
  for (int core = 0; core < CPU_SETSIZE; ++core)
    own[core] = CPU_ISSET(core, &allowed) ? 1 : 0;
  std::vector<int> users = own;
  reduce(node, Span<int>(users), MPI_INT, MPI_SUM);
  MPI_Comm_free(&node);
  double share = 1e-6;
  for (std::size_t core = 0; core < own.size(); ++core)
    share += own[core] == 1 ? 1. / users[core] : 0;
  set_thread_limit(n_threads > 0 ? n_threads : std::max(static_cast<unsigned>(share), 1U));
}

Team Ranks::team() const {
  return {own_rank, n_ranks, [ranks = *this](Span<float> values) { ranks.merge(values); }};
}

void Ranks::broadcast_bytes(Span<char> bytes) const {
  if (n_ranks > 1)
    in_pieces(bytes, [&](char *piece, int count) { MPI_Bcast(piece, count, MPI_BYTE, 0, group); });
}

void Ranks::merge_bytes(Span<char> bytes) const {
  if (n_ranks > 1)
    reduce(group, bytes, MPI_BYTE, MPI_BOR);
}

void Ranks::minimize(Span<double> values) const {
  if (n_ranks > 1)
    reduce(group, values, MPI_DOUBLE, MPI_MIN);
}

bool Ranks::any(bool flag) const {
  char byte = flag ? 1 : 0;
  merge_bytes({&byte, 1});
  return byte != 0;
}

std::pair<std::size_t, std::size_t> Ranks::offset_and_total(std::size_t count) const {
  std::vector<std::size_t> counts(n_ranks);
  counts[own_rank] = count;
  merge(Span<std::size_t>(counts));
  return {std::accumulate(counts.begin(), counts.begin() + own_rank, std::size_t{0}),
          std::accumulate(counts.begin(), counts.end(), std::size_t{0})};
}

std::string Ranks::first_message(const std::string &message) const {
  if (!any(!message.empty()))
    return {};
  const std::size_t own_size = offset_and_total(message.size()).first == 0 ? message.size() : 0;
  const std::vector<char> first =
      joined(std::vector<char>(message.data(), message.data() + own_size));
  return {first.begin(), first.end()};
}

void Ranks::on_root(const std::function<void()> &work) const {
  if (n_ranks == 1)
    return work();
  const std::string failure = first_message(is_root() ? capture_error(work).error_or("") : "");
  UQDEEPONET_REQUIRE(failure.empty(), "{}", failure);
}

} // namespace UQDeepONet
