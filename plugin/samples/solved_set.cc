#include <uqdeeponet/plugin/samples/solved_set.h>
#include <uqdeeponet/surrogate/base/index_range.h>
#include <uqdeeponet/surrogate/base/random.h>

#include <algorithm>
#include <array>
#include <bit>

namespace UQDeepONet {

std::uint64_t hash_of(Span<const double> values) {
  // A sum of independent terms, so that they overlap in the processor.
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i)
    sum += RandomKey()[i][std::bit_cast<std::uint64_t>(values[i])].bits();
  return sum & signature_mask;
}

SolvedSet::SolvedSet(const Layout &layout, std::size_t n)
    : samples{Matrix<double>(n, layout.n_inputs()), Matrix<double>(n, layout.n_outputs())},
      notes(n) {}

std::size_t SolvedSet::n_failed() const {
  return std::ranges::count_if(notes, [](const SolveNotes &n) { return n.failed; });
}

void SolvedSet::set(std::size_t row, Span<const double> input, Span<const double> output,
                    const SolveNotes &its_notes) {
  std::ranges::copy(input, samples.inputs.row(row).begin());
  std::ranges::copy(output, samples.outputs.row(row).begin());
  notes[row] = its_notes;
}

void SolvedSet::append(Span<const double> input, Span<const double> output,
                       const SolveNotes &its_notes) {
  samples.inputs.append_row(input);
  samples.outputs.append_row(output);
  notes.push_back(its_notes);
}

void SolvedSet::keep(const std::vector<std::size_t> &rows) {
  // Where each original row lies now, and which one lies at each place.
  std::vector<std::size_t> places = index_range(0, size());
  std::vector<std::size_t> originals = places;
  const std::array matrices = {&samples.inputs, &samples.outputs, &samples.points};
  for (std::size_t to = 0; to < rows.size(); ++to) {
    const std::size_t from = places[rows[to]];
    if (from == to)
      continue;
    for (Matrix<double> *matrix : matrices)
      std::swap_ranges(matrix->row(to).begin(), matrix->row(to).end(), matrix->row(from).begin());
    std::swap(notes[to], notes[from]);
    std::swap(places[originals[to]], places[originals[from]]);
    std::swap(originals[to], originals[from]);
  }
  for (Matrix<double> *matrix : matrices)
    matrix->resize_rows(rows.size());
  notes.resize(rows.size());
}

Matrix<double> SolvedSet::drop_failures() {
  Matrix<double> failed(0, samples.inputs.n_columns());
  std::vector<std::size_t> solved;
  for (std::size_t i = 0; i < size(); ++i)
    if (notes[i].failed)
      failed.append_row(samples.inputs.row(i));
    else
      solved.push_back(i);
  keep(solved);
  return failed;
}

} // namespace UQDeepONet
