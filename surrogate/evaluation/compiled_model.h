#pragma once

#include <uqdeeponet/surrogate/evaluation/compiled_basis.h>
#include <uqdeeponet/surrogate/evaluation/compiled_branches.h>
#include <uqdeeponet/surrogate/evaluation/query_frame.h>

#include <memory>

namespace UQDeepONet {

/// Where a batch of queries runs. `automatic` is the GPU, if there is one and the batch is large.
enum class Place { automatic, host, device };

/// A model made ready to answer on its layout's output points. Any number of threads may share it.
class CompiledModel {
public:
  explicit CompiledModel(Model model);

  const Model &model() const { return *source; }

  /// Assesses one input and, if the gate accepts it, writes the ensemble's mean and its pointwise
  /// standard deviation; either may be empty. Runs on the calling thread, and allocates only in
  /// that thread's first call.
  Assessment predict(Span<const double> input, const Gate &gate, Span<double> mean,
                     Span<double> deviation = {}) const;

  /// The same for each row, in parallel. On the host, the results have the single query's bits.
  void predict(MatrixView<const double> inputs, const Gate &gate, const Predictions &results,
               Place place = Place::automatic) const;

  /// Each member's answer, one per row, whatever the gate would say.
  Matrix<double> predict_members(Span<const double> input) const;

private:
  static constexpr std::size_t block_size = 32;

  void check_sizes(MatrixView<const double> inputs, const Predictions &results) const;
  void predict_block(MatrixView<const double> inputs, const Gate &gate, const Predictions &results,
                     std::size_t first, std::size_t count) const;

  std::shared_ptr<const Model> source;
  QueryFrame frame;
  CompiledBranches branches;
  std::vector<CompiledBasis> bases;
};

} // namespace UQDeepONet
