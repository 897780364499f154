#pragma once

#include <uqdeeponet/surrogate/base/host_device.h>

#include <bit>
#include <cmath>
#include <cstdint>

namespace UQDeepONet {

enum class Activation { relu, silu };

UQDEEPONET_HOST_DEVICE inline double sigmoid(double x) {
  return 1 / (1 + std::exp(-x));
}

/// On the host, exp is spelt out so that loops over it vectorize: exp(y) = 2^n exp(r) with
/// |r| <= ln(2) / 2, where the Taylor series of degree 6 is right to single precision.
UQDEEPONET_HOST_DEVICE inline float sigmoid(float x) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return 1 / (1 + expf(-x));
#else
  constexpr float limit = 60;
  constexpr float rounder = 0x1.8p23F; // adding it leaves n in the low bits of the mantissa
  const float below = -x < limit ? -x : limit;
  const float y = below > -limit ? below : -limit;
  const float shifted = y * 1.44269504F + rounder;
  const float n = shifted - rounder;
  const float r = (y - n * 0.693359375F) + n * 2.12194440e-4F;
  const float series =
      1 + r * (1 + r * (0.5F + r * (1.F / 6 + r * (1.F / 24 + r * (1.F / 120 + r * (1.F / 720))))));
  const auto power = std::bit_cast<float>((std::bit_cast<std::uint32_t>(shifted) + 127U) << 23U);
  return 1 / (1 + series * power);
#endif
}

/// Passes a NaN on, so that a broken network cannot look healthy.
template <class T>
UQDEEPONET_HOST_DEVICE T relu(T x) {
  return x < 0 ? T(0) : x;
}

template <class T>
UQDEEPONET_HOST_DEVICE T silu(T x) {
  return x * sigmoid(x);
}

template <class T>
UQDEEPONET_HOST_DEVICE T silu_slope(T x) {
  const T s = sigmoid(x);
  return s + x * s * (1 - s);
}

} // namespace UQDeepONet
