#pragma once

#include <uqdeeponet/surrogate/training/checkpoints.h>

#include <filesystem>

namespace UQDeepONet {

/// One sealed file for each key, in the folder checkpoints/ of an output directory.
class CheckpointFiles : public Checkpoints {
public:
  explicit CheckpointFiles(const std::filesystem::path &output_directory)
      : folder(output_directory / "checkpoints") {}

  std::vector<float> load(std::uint64_t key) const override;
  void save(std::uint64_t key, Span<const float> state) const override;
  /// Once the model is stored. Removes only what save() wrote.
  void clear() const;

private:
  std::filesystem::path path_of(std::uint64_t key) const;

  std::filesystem::path folder;
};

} // namespace UQDeepONet
