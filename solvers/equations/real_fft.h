#pragma once

#include <uqdeeponet/surrogate/base/matrix.h>

#include <complex>

struct fftw_plan_s;

namespace UQDeepONet {

using Complex = std::complex<double>;

/// FFTW's unnormalized transforms between n reals and n / 2 + 1 modes, for any number of threads.
/// The arrays must be a Matrix's, for their alignment.
class RealFft {
public:
  explicit RealFft(std::size_t n);
  ~RealFft();
  RealFft(const RealFft &) = delete;
  RealFft &operator=(const RealFft &) = delete;

  void forward(double *values, Complex *modes) const;
  /// Overwrites the modes.
  void backward(Complex *modes, double *values) const;

private:
  fftw_plan_s *to_modes;
  fftw_plan_s *to_values;
};

} // namespace UQDeepONet
