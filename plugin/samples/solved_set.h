#pragma once

#include <uqdeeponet/surrogate/base/layout.h>

#include <cstdint>

namespace UQDeepONet {

/// Tells meshes apart by their geometry and element, whatever their numbering or partition.
struct MeshMark {
  /// 48 bits, which a double holds exactly. Zero where there is no mesh.
  std::uint64_t signature = 0;
  std::uint64_t n_cells = 0;
};

inline constexpr std::uint64_t signature_mask = (std::uint64_t{1} << 48U) - 1;

/// What is known of a solve besides its input and output.
struct SolveNotes {
  double seconds = 0;
  /// The input's Guard::detail.
  double detail = 0;
  /// The relative error that carrying an answer from the model's points to the caller's mesh adds.
  double transfer_error = 0;
  MeshMark mesh = {};
  std::uint64_t input_hash = 0;
  /// The output is then meaningless.
  bool failed = false;
  /// Whether the input would have been solved whatever the gate thought of it.
  bool unbiased = true;
  /// Whether this audit rang the alarm. Earlier solves may come from another solver.
  bool rang_alarm = false;
};

std::uint64_t hash_of(Span<const double> values);

struct SolvedSet {
  Samples samples;
  std::vector<SolveNotes> notes;

  SolvedSet() = default;
  SolvedSet(const Layout &layout, std::size_t n);

  std::size_t size() const { return notes.size(); }
  std::size_t n_failed() const;

  void set(std::size_t row, Span<const double> input, Span<const double> output,
           const SolveNotes &its_notes);
  void append(Span<const double> input, Span<const double> output, const SolveNotes &its_notes);

  /// Keeps these rows, in this order, without a copy of the whole.
  void keep(const std::vector<std::size_t> &rows);

  /// Returns the inputs of the failed solves.
  Matrix<double> drop_failures();
};

} // namespace UQDeepONet
