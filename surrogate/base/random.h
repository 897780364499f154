#pragma once

#include <uqdeeponet/surrogate/base/host_device.h>

#include <cmath>
#include <cstdint>
#include <numbers>

namespace UQDeepONet {

using std::numbers::pi;

/// The independent uses of one seed.
enum class Stream : std::uint64_t { inputs, weights, priors, batches, sketch, audits };

/// Counter-based random numbers: each is a pure function of the path of indices that leads to it,
/// so results depend on neither threads, ranks nor the order of work.
class RandomKey {
public:
  RandomKey() = default;
  RandomKey(std::uint64_t seed, Stream stream)
      : state(mix(mix(seed + golden) ^ mix(static_cast<std::uint64_t>(stream) + 1))) {}

  /// The index-th independent key below this one.
  UQDEEPONET_HOST_DEVICE RandomKey operator[](std::uint64_t index) const {
    RandomKey child;
    child.state = mix(state + golden * (index + 1));
    return child;
  }

  /// 64 random bits, for example to seed another generator.
  std::uint64_t bits() const { return state; }

  /// Uniform on 0, ..., n - 1.
  UQDEEPONET_HOST_DEVICE int below(int n) const {
    return static_cast<int>(((state >> 32U) * static_cast<std::uint64_t>(n)) >> 32U);
  }

  /// Uniform on the open interval (0, 1).
  double uniform() const { return (static_cast<double>(state >> 12U) + 0.5) * 0x1p-52; }

  /// Standard normal, by the Box-Muller transform.
  double normal() const {
    return std::sqrt(-2 * std::log((*this)[0].uniform())) * std::cos(2 * pi * (*this)[1].uniform());
  }

private:
  static constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;

  /// The SplitMix64 finalizer.
  UQDEEPONET_HOST_DEVICE static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111eb;
    return x ^ (x >> 31U);
  }

  std::uint64_t state = 0;
};

} // namespace UQDeepONet
