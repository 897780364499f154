#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/reduction/output_basis.h>
#include <uqdeeponet/surrogate/reduction/principal_components.h>

#include <numeric>

namespace UQDeepONet {
namespace {

/// Longer first axes would make finding their profiles cost more than linear time.
constexpr std::size_t longest_factored_axis = 1024;

template <class T>
MatrixView<T> as_slices(Span<T> field, std::size_t n_slices) {
  return {field.data(), n_slices, field.size() / n_slices, field.size() / n_slices};
}

/// For each row of coefficients, the norm of its field's part along each profile.
Matrix<double> profile_norms(MatrixView<const double> coefficients, MatrixView<const double> cores,
                             std::size_t n_profiles) {
  const std::size_t slice = cores.n_columns / n_profiles;
  Matrix<double> norms(coefficients.n_rows, n_profiles);
  for (std::size_t a = 0; a < n_profiles; ++a) {
    const Matrix<double> part =
        product(coefficients.columns(0, cores.n_rows), cores.columns(a * slice, slice));
    for (std::size_t i = 0; i < part.n_rows(); ++i)
      norms(i, a) = norm(part.row(i));
  }
  return norms;
}

/// All profiles of the first axis, ordered by their weight in the answers.
Matrix<double> find_profiles(MatrixView<const double> modes, MatrixView<const double> answers,
                             std::size_t n_slices) {
  const Matrix<double> moments = product(answers, answers, Transpose::left);
  Matrix<double> gram(n_slices, n_slices);
  std::vector<double> weighted(modes.n_columns);
  for (std::size_t k = 0; k < modes.n_rows; ++k) {
    std::copy(modes.row(k).begin(), modes.row(k).end(), weighted.begin());
    scale(Span<double>(weighted), std::sqrt(moments(k, k)));
    const MatrixView<const double> slices = as_slices(Span<const double>(weighted), n_slices);
    multiply(slices, slices, gram, Transpose::right, 1);
  }
  return symmetric_eigensystem(std::move(gram)).vectors;
}

} // namespace

bool OutputBasis::fits(const Points &points) const {
  const bool sizes_fit =
      factored() ? !points.scattered && profiles.n_columns() == points.axes[0].size() &&
                       modes.n_columns() * profiles.n_columns() == points.size() * profiles.n_rows()
                 : modes.n_columns() == points.size();
  return sizes_fit && n_deviation_modes >= 1 && n_deviation_modes <= n_modes() &&
         n_deviation_profiles <= profiles.n_rows() && all_finite(modes) && all_finite(profiles);
}

Matrix<double> OutputBasis::fields(MatrixView<const double> coefficients) const {
  Matrix<double> cores = product(coefficients, Matrix<double>(modes.view()));
  if (!factored())
    return cores;
  const Matrix<double> along(profiles.view());
  Matrix<double> result(cores.n_rows(), along.n_columns() * slice_size());
  for (std::size_t i = 0; i < cores.n_rows(); ++i)
    multiply(along, as_slices(cores.row(i), along.n_rows()),
             as_slices(result.row(i), along.n_columns()), Transpose::left);
  return result;
}

std::vector<double> OutputBasis::coefficients(Span<const double> field) const {
  Matrix<double> core;
  if (factored()) {
    core = product(Matrix<double>(profiles.view()), as_slices(field, profiles.n_columns()));
    field = core;
  }
  std::vector<double> result(n_modes());
  for (std::size_t k = 0; k < n_modes(); ++k)
    result[k] = std::inner_product(field.begin(), field.end(), modes.row(k).begin(), 0.);
  return result;
}

OutputBasis compress_basis(MatrixView<const double> modes, const Points &points,
                           MatrixView<const double> answers, MatrixView<const double> deviations,
                           double allowed_loss) {

  OutputBasis basis;
  basis.n_deviation_modes = columns_to_keep(deviations, allowed_loss);
  const std::size_t n_modes =
      std::max(columns_to_keep(answers, allowed_loss), basis.n_deviation_modes);
  modes = modes.rows(0, n_modes);

  const std::size_t n_slices = points.axes[0].size();
  if (!points.scattered && points.dimension() > 1 && n_slices <= longest_factored_axis) {
    const Matrix<double> profiles = find_profiles(modes, answers, n_slices);
    Matrix<double> cores(n_modes, modes.n_columns);
    for (std::size_t k = 0; k < n_modes; ++k)
      multiply(profiles, as_slices(modes.row(k), n_slices), as_slices(cores.row(k), n_slices));
    const std::size_t n_for_deviation =
        columns_to_keep(profile_norms(deviations, cores, n_slices), allowed_loss);
    const std::size_t n_profiles = std::max(
        columns_to_keep(profile_norms(answers, cores, n_slices), allowed_loss), n_for_deviation);

    // Products per point of a slice, with and without the profiles.
    if (n_profiles * (n_modes + n_slices) < n_modes * n_slices) {
      basis.profiles = Matrix<float>(profiles.view().rows(0, n_profiles));
      basis.modes = Matrix<float>(cores.view().columns(0, n_profiles * modes.n_columns / n_slices));
      basis.n_deviation_profiles = n_for_deviation;
      return basis;
    }
  }
  basis.modes = Matrix<float>(modes);
  return basis;
}

} // namespace UQDeepONet
