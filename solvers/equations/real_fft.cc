#include <uqdeeponet/solvers/equations/real_fft.h>

#include <fftw3.h>

#include <mutex>

namespace UQDeepONet {
namespace {

std::mutex planner;

fftw_complex *for_fftw(Complex *modes) {
  return reinterpret_cast<fftw_complex *>(modes);
}

} // namespace

RealFft::RealFft(std::size_t n) {
  Matrix<double> values(1, n);
  Matrix<Complex> modes(1, n / 2 + 1);
  const auto size = static_cast<int>(n);
  // Measured plans would let the clock decide the rounding.
  const std::lock_guard lock(planner);
  to_modes = fftw_plan_dft_r2c_1d(size, values.data(), for_fftw(modes.data()), FFTW_ESTIMATE);
  to_values = fftw_plan_dft_c2r_1d(size, for_fftw(modes.data()), values.data(), FFTW_ESTIMATE);
}

RealFft::~RealFft() {
  const std::lock_guard lock(planner);
  fftw_destroy_plan(to_modes);
  fftw_destroy_plan(to_values);
}

void RealFft::forward(double *values, Complex *modes) const {
  fftw_execute_dft_r2c(to_modes, values, for_fftw(modes));
}

void RealFft::backward(Complex *modes, double *values) const {
  fftw_execute_dft_c2r(to_values, for_fftw(modes), values);
}

} // namespace UQDeepONet
