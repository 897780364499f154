#include <uqdeeponet/plugin/files/netcdf_file.h>
#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/plugin/samples/sample_store.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <charconv>
#include <format>

namespace UQDeepONet {
namespace {

const std::string format = "UQDeepONet samples";
constexpr int version = 1;
constexpr std::size_t chunk_values = std::size_t{4} << 20U;
constexpr double chunk_seconds = 2;

/// Calls `column(name, field)` for each variable that holds one field of the notes.
template <class Column>
void for_each_note(const Column &column) {
  column("seconds", [](auto &notes) -> auto & { return notes.seconds; });
  column("detail", [](auto &notes) -> auto & { return notes.detail; });
  column("transfer_error", [](auto &notes) -> auto & { return notes.transfer_error; });
  column("mesh_signature", [](auto &notes) -> auto & { return notes.mesh.signature; });
  column("mesh_cells", [](auto &notes) -> auto & { return notes.mesh.n_cells; });
  column("input_hash", [](auto &notes) -> auto & { return notes.input_hash; });
  column("failed", [](auto &notes) -> auto & { return notes.failed; });
  column("unbiased", [](auto &notes) -> auto & { return notes.unbiased; });
  column("rang_alarm", [](auto &notes) -> auto & { return notes.rang_alarm; });
}

} // namespace

SampleStore::SampleStore(const std::filesystem::path &output_directory,
                         const Fingerprint &made_with, std::string set, const Layout &layout)
    : directory(output_directory / "samples" / short_hash(made_with.to_text())),
      made_with(made_with.to_text()), set(std::move(set)), unwritten(layout, 0) {}

std::map<std::size_t, std::filesystem::path> SampleStore::chunks() const {
  std::map<std::size_t, std::filesystem::path> found;
  if (!std::filesystem::exists(directory))
    return found;
  for (const auto &entry : std::filesystem::directory_iterator(directory)) {
    const std::string name = entry.path().filename();
    std::size_t number = 0;
    if (name.starts_with(set + "-") &&
        std::from_chars(&name[set.size() + 1], name.data() + name.size(), number).ptr ==
            std::string_view(".nc"))
      found[number] = entry.path();
  }
  return found;
}

void SampleStore::read(const std::function<void(const Sample &)> &visit, Extent extent) const {
  for (const auto &chunk : chunks()) {
    const std::filesystem::path &path = chunk.second;
    try {
      verify_seal(path);
    } catch (const Error &error) {
      throw_error("{} Restore it, or delete it to solve its samples again.", error.what());
    }
    const NetcdfFile file(path);
    file.check_format(format, version);
    const Matrix<std::uint64_t> numbers = file.read<std::uint64_t>("index");
    const auto checked = [&](const std::string &name, std::size_t n_columns) {
      Matrix<double> values = file.read<double>(name);
      UQDEEPONET_REQUIRE(file.get_text("made_with") == made_with &&
                             values.n_rows() == numbers.size() && values.n_columns() == n_columns,
                         "{} was made for another problem. Set another Output directory.",
                         path.string());
      return values;
    };
    std::vector<SolveNotes> notes(numbers.size());
    for_each_note([&](const char *name, const auto &field) {
      const Matrix<double> values = checked(name, 1);
      for (std::size_t i = 0; i < notes.size(); ++i)
        field(notes[i]) = static_cast<std::decay_t<decltype(field(notes[i]))>>(values(i, 0));
    });
    const Samples &shape = unwritten.samples;
    const Samples values = extent == Extent::notes
                               ? Samples()
                               : Samples{checked("input", shape.inputs.n_columns()),
                                         checked("output", shape.outputs.n_columns())};
    for (std::size_t i = 0; i < numbers.size(); ++i)
      visit({numbers(i, 0), values.inputs.row(i), values.outputs.row(i), notes[i]});
    if (extent == Extent::first_chunk)
      return;
  }
}

void SampleStore::add(const Sample &sample) {
  indices.push_back(sample.index);
  unwritten.append(sample.input, sample.output, sample.notes);
  unwritten_seconds += sample.notes.seconds;
  // The next solve may be long in coming, so one that was slow is not kept waiting for it.
  if (unwritten_seconds >= chunk_seconds ||
      unwritten.samples.inputs.size() + unwritten.samples.outputs.size() >= chunk_values ||
      since_flush.seconds() >= chunk_seconds)
    flush();
}

void SampleStore::flush() {
  if (indices.empty())
    return;
  if (!next_chunk) {
    create_folder(directory);
    const auto existing = chunks();
    next_chunk = existing.empty() ? 0 : existing.rbegin()->first + 1;
  }
  const auto chunk_path = [&] {
    return directory / std::format("{}-{:06}.nc", set, (*next_chunk)++);
  };
  PendingFile pending(directory / (set + ".nc"));
  NetcdfFile file(pending);
  file.set_format(format, version);
  file.set_text("made_with", made_with);
  const Dimension rows{"sample", indices.size()};
  const Samples &values = unwritten.samples;
  file.write<std::uint64_t>("index", {rows}, indices);
  file.write<double>("input", {rows, {"sensor", values.inputs.n_columns()}}, values.inputs);
  file.write<double>("output", {rows, {"value", values.outputs.n_columns()}}, values.outputs);
  for_each_note([&](const char *name, const auto &field) {
    std::vector<double> column;
    column.reserve(unwritten.notes.size());
    for (const SolveNotes &notes : unwritten.notes)
      column.push_back(static_cast<double>(field(notes)));
    file.write<double>(name, {rows}, column);
  });
  file.close();
  pending.seal();
  // Another process may have taken the number.
  while (!pending.commit_as_new(chunk_path())) {
  }

  indices.clear();
  unwritten.keep({});
  since_flush = {};
  unwritten_seconds = 0;
}

} // namespace UQDeepONet
