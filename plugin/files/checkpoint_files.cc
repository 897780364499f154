#include <uqdeeponet/plugin/files/checkpoint_files.h>
#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/surrogate/base/capture_error.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <format>

namespace UQDeepONet {
namespace {

const std::string extension = ".uqdeeponet-state";

} // namespace

std::filesystem::path CheckpointFiles::path_of(std::uint64_t key) const {
  return folder / std::format("{:x}{}", key, extension);
}

std::vector<float> CheckpointFiles::load(std::uint64_t key) const {
  std::vector<float> state;
  // Training makes again what is absent or damaged.
  const auto loaded = capture_error([&] {
    const auto n_bytes = static_cast<std::streamsize>(verify_seal(path_of(key)));
    state.resize(divide_up(n_bytes, sizeof(float)));
    UQDEEPONET_REQUIRE(
        open_for_reading(path_of(key)).read(reinterpret_cast<char *>(state.data()), n_bytes).good(),
        "Cannot read a checkpoint.");
  });
  return loaded ? state : std::vector<float>();
}

void CheckpointFiles::save(std::uint64_t key, Span<const float> state) const {
  create_folder(folder);
  PendingFile file(path_of(key));
  file.append({reinterpret_cast<const char *>(state.data()), state.size() * sizeof(float)});
  file.seal();
  file.commit();
}

void CheckpointFiles::clear() const {
  std::error_code harmless;
  for (const auto &entry : std::filesystem::directory_iterator(folder, harmless))
    if (entry.path().extension() == extension)
      std::filesystem::remove(entry, harmless);
  std::filesystem::remove(folder, harmless);
}

} // namespace UQDeepONet
