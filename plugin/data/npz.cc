#include <uqdeeponet/plugin/data/npy.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <boost/algorithm/string/predicate.hpp>
#include <zip.h>

#include <cstring>
#include <format>

namespace UQDeepONet {
namespace {

const std::string suffix = ".npy";

class NpzFile : public ArrayFile {
public:
  explicit NpzFile(const std::filesystem::path &path)
      : path(path), archive(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
    UQDEEPONET_REQUIRE(archive != nullptr, "{} is a zip archive that is damaged or cut short.",
                       path.string());
  }

  std::vector<Entry> entries() const override {
    std::vector<Entry> found;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i)
      if (const char *member = zip_get_name(archive.get(), i, 0);
          member != nullptr && boost::ends_with(member, suffix)) {
        const std::string name(member, std::strlen(member) - suffix.size());
        found.push_back(describe_npy(stream_of(name), name));
      }
    UQDEEPONET_REQUIRE(!found.empty(),
                       "{} is a zip archive without NumPy arrays. Save a spreadsheet as CSV, and "
                       "tensors with numpy.savez.",
                       path.string());
    return found;
  }

  Array read(const std::string &name) const override { return read_npy(stream_of(name)); }

private:
  NpyStream stream_of(const std::string &name) const {
    const std::string label = path.string() + ":" + name;
    zip_stat_t status;
    zip_file_t *opened = zip_stat(archive.get(), (name + suffix).c_str(), 0, &status) == 0
                             ? zip_fopen_index(archive.get(), status.index, 0)
                             : nullptr;
    UQDEEPONET_REQUIRE(opened != nullptr, "Cannot read {}: {}.", label,
                       zip_strerror(archive.get()));
    const std::shared_ptr<zip_file_t> member(opened, zip_fclose);
    // Deflate packs at most 1,032 bytes into one.
    const double most_bytes = (status.comp_method == ZIP_CM_STORE ? 1. : 1032.) *
                              static_cast<double>(std::filesystem::file_size(path));
    UQDEEPONET_REQUIRE(static_cast<double>(status.size) <= most_bytes,
                       "{} claims {} bytes, more than its archive can hold.", label, status.size);
    const auto read = [member, label](char *to, std::size_t count) {
      const zip_int64_t n_read = zip_fread(member.get(), to, count);
      UQDEEPONET_REQUIRE(n_read >= 0, "{} is damaged: {}.", label, zip_file_strerror(member.get()));
      return static_cast<std::size_t>(n_read);
    };
    return {read, status.size, label,
            std::format("np.load({}, allow_pickle=True)[{}]", python_string(path),
                        python_string(name))};
  }

  std::filesystem::path path;
  std::unique_ptr<zip_t, void (*)(zip_t *)> archive;
};

} // namespace

std::unique_ptr<ArrayFile> open_npz(const std::filesystem::path &path) {
  return std::make_unique<NpzFile>(path);
}

} // namespace UQDeepONet
