#pragma once

#include <uqdeeponet/surrogate/training/train.h>

#include <mpi.h>

#include <algorithm>

namespace UQDeepONet {

/// The processes that work together. One that is alone never calls MPI, so any thread may use it.
/// Otherwise all but the accessors are collective.
class Ranks {
public:
  /// This process alone.
  Ranks() = default;
  explicit Ranks(MPI_Comm communicator);

  MPI_Comm communicator() const { return group; }
  unsigned rank() const { return own_rank; }
  unsigned size() const { return n_ranks; }
  bool is_root() const { return own_rank == 0; }

  /// Gives this rank its own GPU, and `n_threads` threads, or with 0 its share of the cores.
  void share_node(unsigned n_threads) const;

  Team team() const;

  /// From the root. The others' arrays have the right size already.
  template <class T>
  void broadcast(Span<T> values) const {
    broadcast_bytes({reinterpret_cast<char *>(values.data()), values.size() * sizeof(T)});
  }

  template <class T>
  T from_root(T value) const {
    broadcast(Span<T>(&value, 1));
    return value;
  }

  /// Each number is zero on all ranks but one; afterwards all have that one's bits.
  template <class T>
  void merge(Span<T> values) const {
    merge_bytes({reinterpret_cast<char *>(values.data()), values.size() * sizeof(T)});
  }

  void minimize(Span<double> values) const;
  bool any(bool flag) const;

  /// The sum of the lower ranks' counts, and that of all.
  std::pair<std::size_t, std::size_t> offset_and_total(std::size_t count) const;

  /// All ranks' lists, one after another.
  template <class T>
  std::vector<T> joined(std::vector<T> own) const {
    if (n_ranks == 1)
      return own;
    const auto [offset, total] = offset_and_total(own.size());
    std::vector<T> all(total);
    std::ranges::copy(own, all.data() + offset);
    merge(Span<T>(all));
    return all;
  }

  /// The message of the lowest rank that has one, or an empty one.
  std::string first_message(const std::string &message) const;

  /// Runs `work` on the root. If it throws, so do the others, with its message.
  void on_root(const std::function<void()> &work) const;

private:
  void broadcast_bytes(Span<char> bytes) const;
  void merge_bytes(Span<char> bytes) const;

  MPI_Comm group = MPI_COMM_SELF;
  unsigned own_rank = 0;
  unsigned n_ranks = 1;
};

} // namespace UQDeepONet
