#include <uqdeeponet/surrogate/base/random.h>
#include <uqdeeponet/surrogate/model/trunk_features.h>

namespace UQDeepONet {

Matrix<float> TrunkFeatures::operator()(MatrixView<const double> points) const {
  Matrix<float> features(points.n_rows, size());
  float *next = features.data();
  for (std::size_t point = 0; point < points.n_rows; ++point)
    for (std::size_t d = 0; d < origins.size(); ++d) {
      const double y = (points(point, d) - origins[d]) / extents[d];
      *next++ = static_cast<float>(y);
      double angle = pi * y;
      for (unsigned h = 0; h < n_harmonics; ++h) {
        angle *= 2;
        *next++ = static_cast<float>(std::sin(angle));
        *next++ = static_cast<float>(std::cos(angle));
      }
    }
  return features;
}

} // namespace UQDeepONet
