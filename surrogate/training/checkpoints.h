#pragma once

#include <uqdeeponet/surrogate/base/matrix.h>

#include <cstdint>

namespace UQDeepONet {

/// Where training keeps its state, so that one that was cut off goes on to the same bits. Threads
/// call it concurrently, with different keys.
class Checkpoints {
public:
  virtual ~Checkpoints() = default;
  /// Empty if nothing whole was saved under this key.
  virtual std::vector<float> load(std::uint64_t key) const = 0;
  virtual void save(std::uint64_t key, Span<const float> state) const = 0;
  virtual double seconds_between_saves() const { return 30; }
};

/// Identifies one group's checkpoint. `store` is null if none are kept.
struct CheckpointHandle {
  const Checkpoints *store = nullptr;
  std::uint64_t key = 0;
};

} // namespace UQDeepONet
