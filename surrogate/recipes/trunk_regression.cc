#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/recipes/regression.h>
#include <uqdeeponet/surrogate/reduction/principal_components.h>

namespace UQDeepONet {
namespace {

/// The paper feeds coordinates as they are; standardized ones span [-1/2, 1/2].
TrunkFeatures fit_features(MatrixView<const double> points, bool standardize, int n_harmonics) {
  TrunkFeatures features{std::vector<double>(points.n_columns, 0),
                         std::vector<double>(points.n_columns, 1),
                         static_cast<unsigned>(n_harmonics)};
  for (std::size_t d = 0; standardize && d < points.n_columns; ++d) {
    double low = points(0, d);
    double high = low;
    for (std::size_t i = 0; i < points.n_rows; ++i) {
      low = std::min(low, points(i, d));
      high = std::max(high, points(i, d));
    }
    features.origins[d] = (low + high) / 2;
    features.extents[d] = high > low ? high - low : 1;
  }
  return features;
}

/// R with R^T R the second moment of the rows, each scaled to norm one.
Matrix<double> moment_root(Matrix<double> rows) {
  for (std::size_t i = 0; i < rows.n_rows(); ++i)
    if (const double length = norm(rows.row(i)); length > 0)
      scale(rows.row(i), 1 / length);
  Eigensystem moments = symmetric_eigensystem(product(rows, rows, Transpose::left));
  // The floor keeps directions that these rows happen to miss.
  for (std::size_t k = 0; k < moments.values.size(); ++k)
    scale(moments.vectors.row(k),
          std::sqrt(std::max(moments.values[k], 1e-12 * moments.values[0])));
  return moments.vectors;
}

class TrunkRegression : public Regression {
public:
  TrunkRegression(const TrainingSet &set, const SurrogateSettings &settings, int n_latent)
      : set(set), settings(settings), n_latent(n_latent),
        standardize(settings.standardize.value_or(!settings.is_paper())) {
    for (std::size_t c = 0; c < set.n_components(); ++c) {
      components.push_back(standardize ? set.centred_component(c, true) : set.raw_component(c));
      components.back().first_output = c * n_latent;
      components.back().n_outputs = n_latent;
      double squares = 0;
      for (std::size_t row = 0; row < set.n_training(); ++row)
        squares += std::pow(components.back().scale / set.reference_norm(row, c), 2);
      variation += std::sqrt(squares * static_cast<double>(set.n_points()) /
                             static_cast<double>(set.n_training())) /
                   static_cast<double>(set.n_components());
      if (!settings.is_paper())
        components.back().scale *= output_share;
    }
    variation = std::min(variation, 1.);
  }

  double baseline_error() const override { return variation; }

  void pose(Draft &draft, TrainingData &data, double /*allowed_loss*/) const override {
    const Points &grid = set.layout.output_points;
    const Matrix<double> grid_points = grid.coordinates();
    data.aligned = set.samples.aligned();
    const MatrixView<const double> points =
        data.aligned
            ? grid_points.view()
            : MatrixView<const double>{set.samples.points.data(), set.size() * set.n_points(),
                                       grid.dimension(), grid.dimension()};
    draft.model.components = components;
    draft.model.trunk_features =
        fit_features(points, standardize, settings.harmonics.value_or(settings.is_paper() ? 0 : 3));
    draft.error_per_loss = settings.is_paper() ? 1 : std::max(variation, least_error);
    data.trunk_inputs = draft.model.trunk_features(points);
    for (std::size_t c = 0; c <= components.size(); ++c)
      data.output_offsets.push_back(static_cast<int>(c) * n_latent);

    const std::size_t n = set.n_points();
    data.targets = Matrix<float>(set.size(), components.size() * n);
    data.error_weights = Matrix<float>(set.size(), components.size());
    parallel_for("trunk targets", set.size(), [&](std::size_t row) {
      std::vector<double> values(n);
      for (std::size_t c = 0; c < components.size(); ++c) {
        set.output(row, c, values);
        double largest = 0;
        for (std::size_t i = 0; i < n; ++i) {
          const double target = (values[i] - components[c].offset[0]) / components[c].scale;
          data.targets(row, c * n + i) = static_cast<float>(target);
          largest = std::max(largest, std::abs(target));
        }
        data.error_weights(row, c) =
            settings.scaled_loss
                ? static_cast<float>(1 / (size(row, c, largest) * draft.error_per_loss))
                : 1;
      }
    });
  }

  /// All members' trunks, each weighted by what its branch puts out, reduce to one basis.
  Matrix<double> span_outputs(Model &model, std::size_t component,
                              const TrainingData &data) const override {
    const Matrix<float> points = model.trunk_features(set.layout.output_points.coordinates());
    Component &part = model.components[component];
    const std::size_t n = part.n_outputs;
    const auto trunk_of = [&](std::size_t member, MatrixView<double> fields) {
      parallel_for_blocks("trunk", points.n_rows(), 512, [&](std::size_t first, std::size_t count) {
        const Matrix<float> values = model.trunk.evaluate(member, points.view().rows(first, count));
        for (std::size_t k = 0; k < n; ++k)
          for (std::size_t i = 0; i < count; ++i)
            fields(k, first + i) = values(i, part.first_output + k);
      });
    };

    std::vector<Matrix<double>> roots(model.n_members());
    parallel_for("branch moments", roots.size(), [&](std::size_t member) {
      const Matrix<float> outputs = model.branch.evaluate(member, data.branch_inputs);
      roots[member] = moment_root(Matrix<double>(outputs.view().columns(part.first_output, n)));
    });

    Matrix<double> trunk(n, points.n_rows());
    RowSource source{model.n_members() * n, points.n_rows(),
                     [&](std::size_t first, MatrixView<double> block) {
                       trunk_of(first / n, trunk);
                       multiply(roots[first / n], trunk, block);
                     },
                     n};
    Matrix<double> modes = principal_components(source, settings.max_rank);
    source.read = [&](std::size_t first, MatrixView<double> block) { trunk_of(first / n, block); };
    part.readout = Matrix<float>(source.project(modes).view());
    return modes;
  }

private:
  /// What a row's errors are relative to, in the targets' units: the paper takes the largest
  /// value, and we the root mean square.
  double size(std::size_t row, std::size_t c, double largest) const {
    const double unit = components[c].scale * std::sqrt(static_cast<double>(set.n_points()));
    const double floor = components[c].error_floor / components[c].scale /
                         std::sqrt(static_cast<double>(components[c].offset.size()));
    return settings.is_paper() ? std::max(largest, floor) : set.reference_norm(row, c) / unit;
  }

  const TrainingSet &set;
  const SurrogateSettings &settings;
  int n_latent;
  bool standardize;
  std::vector<Component> components;
  double variation = 0;
};

} // namespace

std::unique_ptr<Regression> trunk_regression(const TrainingSet &set,
                                             const SurrogateSettings &settings, int n_latent) {
  return std::make_unique<TrunkRegression>(set, settings, n_latent);
}

} // namespace UQDeepONet
