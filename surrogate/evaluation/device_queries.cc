#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/evaluation/device_queries.h>
#include <uqdeeponet/surrogate/kernels/kokkos_executor.h>
#include <uqdeeponet/surrogate/model/forward.h>

#include <map>

namespace UQDeepONet::internal {
namespace {

/// `rows` holds the members' matrices one after another.
Batch<float> upload_matrices(KokkosExecutor &executor, MatrixView<const float> rows) {
  const Batch<float> batch =
      executor.allocate<float>(to_int(rows.n_rows) / executor.n_members(), to_int(rows.n_columns));
  executor.upload(rows, batch);
  return batch;
}

/// The leading modes as whole fields, made of the leading profiles.
Matrix<float> expand_modes(OutputBasis basis, std::size_t n_modes, std::size_t n_profiles) {
  std::fill(basis.profiles.data() + n_profiles * basis.profiles.n_columns(),
            basis.profiles.data() + basis.profiles.size(), 0.F);
  Matrix<double> identity(n_modes, basis.n_modes());
  for (std::size_t k = 0; k < n_modes; ++k)
    identity(k, k) = 1;
  return Matrix<float>(basis.fields(identity).view());
}

} // namespace

/// For one query: takes the members' mean out of `coefficients`, and sums their variance.
struct MeanAndVarianceKernel {
  template <class Lanes>
  KOKKOS_FUNCTION void operator()(int /*member*/, int i, const Lanes &lanes) const {
    const float fraction = 1.F / static_cast<float>(n_members);
    const auto variance = lanes.template sum<float>(means.n_columns, [&](int k) {
      float mean = 0;
      float squares = 0;
      for (int m = 0; m < n_members; ++m)
        mean += fraction * coefficients(m, i, k);
      for (int m = 0; m < n_members; ++m) {
        const float deviation = coefficients(m, i, k) -= mean;
        squares += deviation * deviation;
      }
      means(0, i, k) = mean;
      return fraction * squares;
    });
    lanes.run_once([&] { variances(0, i, 0) = variance; });
  }

  int n_members;
  Batch<float> coefficients;
  Batch<float> means;
  Batch<float> variances;
};

/// One component on the device, and its results on the host, for `capacity` queries at a time.
/// `members` runs the ensemble in lock step, and `single` what is done once.
struct DeviceComponent {
  DeviceComponent(KokkosExecutor &ensemble_executor, KokkosExecutor &single_executor,
                  const Model &model, std::size_t c, int capacity)
      : members(ensemble_executor), single(single_executor), part(model.components[c]) {
    const int n_modes = to_int(part.basis.n_modes());
    Matrix<float> readouts(model.n_members() * part.n_outputs, n_modes);
    for (std::size_t m = 0; m < model.n_members(); ++m)
      assign(readouts.view().rows(m * part.n_outputs, part.n_outputs), model.readout(c, m).view());
    readout = upload_matrices(members, readouts);
    if (!model.has_learned_trunk())
      linear = single.share(part.linear.view());
    coefficients = members.allocate<float>(capacity, n_modes);
    means = single.allocate<float>(capacity, n_modes);
    variances = single.allocate<float>(capacity, 1);
    field = single.allocate<float>(capacity, to_int(part.offset.size()));
    host_means = single.allocate_staging<float>(capacity, n_modes);
    host_variances = single.allocate_staging<float>(capacity, 1);
  }

  /// `features` ends in a column of ones.
  void evaluate_coefficients(Batch<const float> features, Batch<const float> branch_outputs) {
    n_rows = features.n_rows;
    members.multiply(GemmArguments<float>{
        branch_outputs.columns(to_int(part.first_output), to_int(part.n_outputs)), readout,
        coefficients.rows(0, n_rows)});
    single.for_each_row("mean and variance", n_rows,
                        MeanAndVarianceKernel{members.n_members(), coefficients, means, variances});
    if (linear.data != nullptr)
      single.multiply(
          GemmArguments<float>{features, linear, means.rows(0, n_rows), Transpose::none, 1});
    single.download(means, host_means.rows(0, n_rows));
    single.download(variances, host_variances.rows(0, n_rows));
  }

  void evaluate_mean_field() {
    const OutputBasis &basis = part.basis;
    if (host_mean_field.empty()) {
      modes = single.share<float>(expand_modes(basis, basis.n_modes(), basis.profiles.n_rows()));
      host_mean_field = single.allocate_staging<float>(field.n_rows, field.n_columns);
    }
    single.multiply(GemmArguments<float>{means.rows(0, n_rows), modes, field.rows(0, n_rows)});
    single.download(field, host_mean_field.rows(0, n_rows));
  }

  void evaluate_variance_field() {
    const OutputBasis &basis = part.basis;
    if (host_variance_field.empty()) {
      deviation_modes = single.share<float>(
          expand_modes(basis, basis.n_deviation_modes, basis.n_deviation_profiles));
      member_fields = members.allocate<float>(field.n_rows, field.n_columns);
      host_variance_field = single.allocate_staging<float>(field.n_rows, field.n_columns);
    }
    const Batch<float> fields = member_fields.rows(0, n_rows);
    const Batch<float> result = field;
    const int n_members = members.n_members();
    members.multiply(GemmArguments<float>{
        coefficients.rows(0, n_rows).columns(0, deviation_modes.n_rows), deviation_modes, fields});
    single.for_each(
        "pointwise variance", n_rows, result.n_columns, UQDEEPONET_LAMBDA(int, int i, int j) {
          float squares = 0;
          for (int m = 0; m < n_members; ++m)
            squares += fields(m, i, j) * fields(m, i, j);
          result(0, i, j) = squares / static_cast<float>(n_members);
        });
    single.download(result, host_variance_field.rows(0, n_rows));
  }

  KokkosExecutor &members;
  KokkosExecutor &single;
  const Component &part;
  /// Of the present block of queries.
  int n_rows = 0;
  Batch<const float> readout, linear, modes, deviation_modes;
  Batch<float> coefficients, means, variances, field, member_fields;
  MatrixView<float> host_means, host_variances, host_mean_field, host_variance_field;
};

namespace {

/// A model's weights and bases on the device, with buffers for a block of queries.
class DeviceModel {
public:
  explicit DeviceModel(const Model &model)
      : capacity(get_capacity(model)), n_features(to_int(model.input.n_features())),
        members(to_int(model.n_members())),
        branch(members, model.branch.shape, upload_matrices(members, model.branch.weights),
               upload_matrices(members, model.branch.priors), capacity),
        outputs(members.allocate<float>(capacity, model.branch.shape.n_outputs())),
        features(single.allocate<float>(capacity, n_features + 1)),
        host_features(single.allocate_staging<float>(capacity, n_features + 1)),
        canonical_inputs(capacity, model.layout.n_inputs()), transforms(capacity) {
    features.member_stride = 0;
    parts.reserve(model.components.size());
    for (std::size_t c = 0; c < model.components.size(); ++c)
      parts.emplace_back(members, single, model, c, capacity);
  }

  void predict(const QueryFrame &frame, MatrixView<const double> inputs, const Gate &gate,
               const Predictions &results) {
    for (std::size_t first = 0; first < inputs.n_rows; first += capacity) {
      const std::size_t count = std::min<std::size_t>(capacity, inputs.n_rows - first);
      parallel_for("encode queries", count, [&](std::size_t i) {
        transforms[i] =
            frame.enter(inputs.row(first + i), canonical_inputs.row(i),
                        host_features.row(i).first(n_features), results.assessments[first + i]);
        host_features(i, n_features) = 1;
      });
      evaluate_block(to_int(count), results);
      parallel_for("finish queries", count,
                   [&](std::size_t i) { finish_query(frame, gate, results, i, first + i); });
    }
  }

private:
  /// The members' fields take the most memory.
  static int get_capacity(const Model &model) {
    const std::size_t row_bytes =
        sizeof(float) * (model.n_members() + 1) * (model.layout.n_outputs() + 4096);
    return to_int(std::clamp<std::size_t>(free_device_bytes() / 16 / row_bytes, 1, 1024));
  }

  void evaluate_block(int count, const Predictions &results) {
    const Batch<float> rows = features.rows(0, count);
    single.upload<float>(host_features.rows(0, count), rows);
    branch.evaluate(members, rows.columns(0, n_features), outputs);
    for (DeviceComponent &part : parts) {
      part.evaluate_coefficients(rows, outputs.rows(0, count));
      if (!results.means.empty())
        part.evaluate_mean_field();
      if (!results.deviations.empty())
        part.evaluate_variance_field();
    }
  }

  /// Row `i` of the block is query `query` of the batch.
  void finish_query(const QueryFrame &frame, const Gate &gate, const Predictions &results,
                    std::size_t i, std::size_t query) const {
    Assessment &assessment = results.assessments[query];
    for (std::size_t c = 0; c < parts.size(); ++c)
      frame.assess(c, parts[c].host_means.row(i), parts[c].host_variances(i, 0), assessment);
    for (std::size_t c = 0; c < parts.size() && gate.decide(assessment) == Reason::accepted; ++c) {
      if (!results.means.empty())
        frame.write_mean(c, transforms[i], parts[c].host_mean_field.rows(i, 1),
                         results.means.row(query));
      if (!results.deviations.empty())
        frame.write_deviation(c, transforms[i], parts[c].host_variance_field.rows(i, 1),
                              results.deviations.row(query));
    }
  }

  int capacity;
  int n_features;
  KokkosExecutor members;
  KokkosExecutor single{1};
  TowerEvaluator branch;
  Batch<float> outputs;
  Batch<float> features;
  MatrixView<float> host_features;
  Matrix<double> canonical_inputs;
  std::vector<Transform> transforms;
  std::vector<DeviceComponent> parts;
};

/// A CompiledModel cannot own its DeviceModel: it may be destroyed on any thread, and after Kokkos.
DeviceModel &get_device_model(const std::shared_ptr<const Model> &model) {
  using Cache = std::map<std::weak_ptr<const Model>, DeviceModel, std::owner_less<>>;
  static Cache *const cache = [] {
    auto *const created = new Cache;
    Kokkos::push_finalize_hook([created] { delete created; });
    return created;
  }();
  std::erase_if(*cache, [](const auto &entry) { return entry.first.expired(); });
  return cache->try_emplace(model, *model).first->second;
}

} // namespace

void predict_on_device(const std::shared_ptr<const Model> &model, const QueryFrame &frame,
                       MatrixView<const double> inputs, const Gate &gate,
                       const Predictions &results) {
  if (!inputs.empty())
    on_kokkos_thread([&] { get_device_model(model).predict(frame, inputs, gate, results); });
}

} // namespace UQDeepONet::internal
