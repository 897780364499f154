#include <uqdeeponet/plugin/data/npy.h>
#include <uqdeeponet/plugin/files/netcdf_file.h>
#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/plugin/results/results_file.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <boost/algorithm/string/join.hpp>
#include <zip.h>

#include <list>

namespace UQDeepONet {
namespace {

namespace fs = std::filesystem;

Span<const double> all_of(MatrixView<const double> field) {
  return {field.data, field.n_rows * field.n_columns};
}

/// All flags but the first, the score, are small whole numbers.
std::vector<std::uint8_t> as_bytes(Span<const double> flags) {
  return {flags.begin(), flags.end()};
}

template <class T>
std::string_view bytes_of(Span<const T> values) {
  return {reinterpret_cast<const char *>(values.data()), values.size() * sizeof(T)};
}

class NetcdfWriter : public ResultsWriter {
public:
  NetcdfWriter(const fs::path &path, const ResultsShape &shape)
      : shape(shape), pending(path), file(pending) {
    const Dimension queries{"query", shape.n_queries};
    std::vector<Dimension> dimensions = {queries};
    if (shape.components.size() > 1)
      dimensions.push_back({"component", shape.components.size()});
    if (shape.points.scattered)
      dimensions.push_back({"point", shape.points.size()});
    for (const Axis &axis : shape.points.axes) {
      if (!shape.points.scattered)
        dimensions.push_back({axis.name, axis.size()});
      file.write<double>(axis.name, {dimensions.back()}, axis.coordinates);
    }
    for (const std::string &name : shape.fields)
      file.define<double>(name, dimensions);
    file.set_text("components", boost::join(shape.components, "\n"), "value");
    if (shape.flags.empty())
      return;
    file.define<double>(shape.flags[0], {queries});
    for (std::size_t f = 1; f < shape.flags.size(); ++f)
      file.define<std::uint8_t>(shape.flags[f], {queries});
    file.set_text(
        "flag_meanings",
        boost::join(std::vector<std::string>(reason_names.begin(), reason_names.end()), " "),
        "reason");
  }

  void write(const ResultsBlock &block) override {
    for (std::size_t f = 0; f < shape.fields.size(); ++f)
      file.put<double>(shape.fields[f], block.first, all_of(block.fields[f]));
    for (std::size_t f = 0; f < shape.flags.size(); ++f)
      if (f == 0)
        file.put<double>(shape.flags[f], block.first, block.flags.row(f));
      else
        file.put<std::uint8_t>(shape.flags[f], block.first, as_bytes(block.flags.row(f)));
  }

  void commit() override {
    file.close();
    pending.commit();
  }

private:
  const ResultsShape &shape;
  PendingFile pending;
  NetcdfFile file;
};

class NpyWriter : public ResultsWriter {
public:
  NpyWriter(const fs::path &path, const ResultsShape &shape) : file(path) {
    file.append(npy_header("f8", shape.shape()));
  }

  void write(const ResultsBlock &block) override { file.append(bytes_of(all_of(block.fields[0]))); }
  void commit() override { file.commit(); }

private:
  PendingFile file;
};

/// Each array grows in a temporary file of its own, since an archive takes them one after another.
class NpzWriter : public ResultsWriter {
public:
  NpzWriter(fs::path target, const ResultsShape &shape) : path(std::move(target)) {
    for (const std::string &name : shape.fields)
      add(name, "f8", shape.shape());
    for (const std::string &name : shape.flags)
      add(name, name == shape.flags[0] ? "f8" : "u1", {shape.n_queries});
    for (const Axis &axis : shape.points.axes)
      add(axis.name, "f8", {axis.size()}).append(bytes_of<double>(axis.coordinates));
  }

  void write(const ResultsBlock &block) override {
    auto member = members.begin();
    for (const MatrixView<const double> field : block.fields)
      (member++)->append(bytes_of(all_of(field)));
    for (std::size_t f = 0; f < block.flags.n_rows(); ++f)
      if (f == 0)
        (member++)->append(bytes_of(block.flags.row(f)));
      else
        (member++)->append(bytes_of<std::uint8_t>(as_bytes(block.flags.row(f))));
  }

  /// libzip writes under a temporary name itself.
  void commit() override {
    std::unique_ptr<zip_t, void (*)(zip_t *)> archive(
        zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
    UQDEEPONET_REQUIRE(archive != nullptr, "Cannot write {}.", path.string());
    const auto check = [&](bool succeeded) {
      if (!succeeded)
        throw_error("Cannot write {}: {}.", path.string(), zip_strerror(archive.get()));
    };
    auto name = names.begin();
    for (const PendingFile &member : members) {
      zip_source_t *source = zip_source_file(archive.get(), member.path().c_str(), 0, -1);
      const zip_int64_t index = zip_file_add(archive.get(), (*name++ + ".npy").c_str(), source, 0);
      check(index >= 0 && zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0);
    }
    check(zip_close(archive.get()) == 0);
    static_cast<void>(archive.release()); // NOLINT(bugprone-unused-return-value): closing freed it
  }

private:
  const PendingFile &add(const std::string &name, const std::string &type,
                         const std::vector<std::size_t> &shape) {
    names.push_back(name);
    members.emplace_back(path).append(npy_header(type, shape));
    return members.back();
  }

  fs::path path;
  std::vector<std::string> names;
  std::list<PendingFile> members;
};

} // namespace

std::unique_ptr<ResultsWriter> write_netcdf(const fs::path &path, const ResultsShape &shape) {
  return std::make_unique<NetcdfWriter>(path, shape);
}

std::unique_ptr<ResultsWriter> write_npy(const fs::path &path, const ResultsShape &shape) {
  return std::make_unique<NpyWriter>(path, shape);
}

std::unique_ptr<ResultsWriter> write_npz(const fs::path &path, const ResultsShape &shape) {
  return std::make_unique<NpzWriter>(path, shape);
}

} // namespace UQDeepONet
