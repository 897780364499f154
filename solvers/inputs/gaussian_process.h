#pragma once

#include <uqdeeponet/surrogate/base/points.h>
#include <uqdeeponet/surrogate/base/random.h>

namespace UQDeepONet {

/// A Gaussian process of mean zero and covariance 10^alpha exp(-|x - y|^2 / (2 length^2)). Each
/// draw picks alpha from `n_scales` evenly spaced values.
class GaussianProcess {
public:
  struct Parameters {
    double length = 0.2;
    double min_log_variance = 0;
    double max_log_variance = 0;
    unsigned n_scales = 10;
  };

  GaussianProcess(const Parameters &parameters, const Points &sensors);

  void draw(RandomKey key, Span<double> values) const;

private:
  std::vector<double> log_variances;
  /// Rows f_k whose sum of f_k f_k^T is the correlation matrix.
  Matrix<double> factor;
};

} // namespace UQDeepONet
