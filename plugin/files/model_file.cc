#include <uqdeeponet/plugin/files/model_file.h>
#include <uqdeeponet/plugin/files/netcdf_file.h>
#include <uqdeeponet/plugin/files/whole_file.h>

#include <format>

namespace UQDeepONet {
namespace {

const std::string format = "a UQDeepONet model";
constexpr int version = 1;

/// Reads or writes, so that the format is spelt out once. Empty arrays are left out of the file.
struct Archive {
  NetcdfFile &file;
  bool reading;

  void word(const std::string &name, std::string &value) const {
    if (reading)
      value = file.get_text(name);
    else
      file.set_text(name, value);
  }

  template <class T>
  void number(const std::string &name, T &value) const {
    using Plain = std::conditional_t<std::is_enum_v<T>, int, T>;
    if (reading)
      value = static_cast<T>(static_cast<Plain>(file.get_number(name)));
    else
      file.set_number(name, static_cast<double>(static_cast<Plain>(value)));
  }

  template <class T>
  void list(const std::string &name, std::vector<T> &values, const std::string &dimension) const {
    if (reading) {
      const Matrix<double> stored = file.read<double>(name);
      values.assign(stored.data(), stored.data() + stored.size());
    } else if (!values.empty())
      file.write<double>(name, {{dimension, values.size()}},
                         std::vector<double>(values.begin(), values.end()));
  }

  template <class T>
  void matrix(const std::string &name, Matrix<T> &values, const std::string &rows,
              const std::string &columns) const {
    if (reading)
      values = file.read<T>(name);
    else if (!values.empty())
      file.write<T>(name, {{rows, values.n_rows()}, {columns, values.n_columns()}}, values);
  }

  /// Calls `transfer(prefix, item)` for each item, with the prefixes name0_, name1_, ...
  template <class T, class Transfer>
  void each(const std::string &name, std::vector<T> &items, const Transfer &transfer) const {
    std::size_t count = items.size();
    number(name + "_count", count);
    items.resize(count);
    for (std::size_t i = 0; i < count; ++i)
      transfer(std::format("{}{}_", name, i), items[i]);
  }
};

void transfer(const Archive &archive, const std::string &prefix, Points &points) {
  archive.number(prefix + "scattered", points.scattered);
  const auto each_axis = [&](const std::string &at, Axis &axis) {
    archive.word(at + "name", axis.name);
    archive.list(at + "coordinate", axis.coordinates, at + "coordinate");
  };
  archive.each(prefix + "axis", points.axes, each_axis);
  archive.number(prefix + "file_scattered", points.file_is_scattered);
  archive.each(prefix + "file_axis", points.file_axes, each_axis);
  archive.list(prefix + "file_place", points.places, prefix + "file_place");
}

void transfer(const Archive &archive, Layout &layout) {
  archive.each("input", layout.inputs, [&](const std::string &at, InputFunction &function) {
    archive.word(at + "name", function.name);
    archive.number(at + "unrelated", function.unrelated);
    transfer(archive, at, function.sensors);
  });
  transfer(archive, "output_", layout.output_points);
  archive.each("component", layout.components,
               [&](const std::string &at, std::string &name) { archive.word(at + "name", name); });
  archive.each("symmetry", layout.symmetries, [&](const std::string &at, Symmetry &symmetry) {
    archive.number(at + "input_axis", symmetry.input_axis);
    archive.number(at + "output_axis", symmetry.output_axis);
    archive.number(at + "input_cells", symmetry.n_input_cells);
    archive.number(at + "output_cells", symmetry.n_output_cells);
    archive.list(at + "input_signs", symmetry.input_signs, "input_function");
    archive.list(at + "output_signs", symmetry.output_signs, "component");
  });
}

void transfer(const Archive &archive, InputMap &input) {
  archive.list("input_centre", input.centre, "sensor");
  archive.list("input_scales", input.scales, "sensor");
  archive.matrix("input_basis", input.basis, "input_mode", "sensor");
  archive.list("feature_scales", input.feature_scales, "input_mode");
  archive.list("input_deviations", input.deviations, "input_mode");
}

void transfer(const Archive &archive, const std::string &prefix, NetworkShape &shape,
              Matrix<float> &weights) {
  archive.list(prefix + "sizes", shape.sizes, prefix + "layer");
  archive.number(prefix + "activation", shape.activation);
  archive.matrix(prefix + "weights", weights, "member", prefix + "parameter");
}

void transfer(const Archive &archive, const std::string &prefix, Towers &towers) {
  transfer(archive, prefix, towers.shape.network, towers.weights);
  transfer(archive, prefix + "prior_", towers.shape.prior, towers.priors);
  archive.number(prefix + "prior_scale", towers.shape.prior_scale);
}

void transfer(const Archive &archive, const std::string &at, Component &part) {
  archive.number(at + "error_floor", part.error_floor);
  archive.list(at + "offset", part.offset, "point");
  archive.list(at + "mean", part.mean, "point");
  archive.number(at + "scale", part.scale);
  archive.matrix(at + "profiles", part.basis.profiles, at + "profile", "output_axis0_coordinate");
  archive.matrix(at + "modes", part.basis.modes, at + "mode", at + "mode_entry");
  archive.number(at + "deviation_modes", part.basis.n_deviation_modes);
  archive.number(at + "deviation_profiles", part.basis.n_deviation_profiles);
  archive.number(at + "first_output", part.first_output);
  archive.number(at + "outputs", part.n_outputs);
  archive.matrix(at + "linear", part.linear, "feature_or_constant", at + "mode");
  archive.number(at + "output_scale", part.output_scale);
  archive.matrix(at + "readout", part.readout, at + "member_output", at + "mode");
}

void transfer(const Archive &archive, CalibrationRecord &record) {
  std::vector<Outcome> &outcomes = record.outcomes;
  const auto column = [&](const std::string &name, const auto &field) {
    std::vector<double> values;
    values.reserve(outcomes.size());
    for (Outcome &outcome : outcomes)
      values.push_back(field(outcome));
    archive.list("calibration_" + name, values, "calibration_sample");
    outcomes.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      field(outcomes[i]) = static_cast<std::decay_t<decltype(field(outcomes[i]))>>(values[i]);
  };
  column("score", [](Outcome &outcome) -> double & { return outcome.assessment.score; });
  for (std::size_t guard = 0; guard < n_guards; ++guard)
    column(guard_names[guard],
           [guard](Outcome &outcome) -> double & { return outcome.assessment.guards[guard]; });
  column("near_failure",
         [](Outcome &outcome) -> bool & { return outcome.assessment.near_failure; });
  column("error", [](Outcome &outcome) -> double & { return outcome.error; });
  archive.number("confidence_share", record.share);
  archive.number("meshes_varied", record.meshes.varied);
  archive.number("mesh_signature", record.meshes.signature);
  archive.number("fewest_cells", record.meshes.fewest_cells);
  archive.number("most_cells", record.meshes.most_cells);
  archive.list("band_typical_errors", record.bands.typical_errors, "output_value");
  archive.matrix("band_multiples", record.bands.multiples, "component", "coverage_step");
}

void transfer(const Archive &archive, StoredModel &stored) {
  std::string made_with = stored.made_with.to_text();
  archive.word("made_with", made_with);
  stored.made_with = Fingerprint::from_text(made_with);
  archive.number("tolerance", stored.promise.tolerance);
  archive.number("risk", stored.promise.risk);
  archive.number("confidence", stored.promise.confidence);
  transfer(archive, stored.calibration);
  archive.number("gathered_solves", stored.n_gathered);

  Model &model = stored.model;
  transfer(archive, model.layout);
  transfer(archive, model.input);
  transfer(archive, "branch_", model.branch);
  transfer(archive, "trunk_", model.trunk);
  archive.matrix("failed_features", model.failures.failed, "failed_sample", "feature");
  archive.matrix("solved_features", model.failures.solved, "solved_sample", "feature");
  archive.number("errors_about_mean", model.errors_about_mean);
  archive.matrix("losses", model.losses, "look", "step_training_validation");
  archive.list("trunk_origins", model.trunk_features.origins, "coordinate");
  archive.list("trunk_extents", model.trunk_features.extents, "coordinate");
  archive.number("trunk_harmonics", model.trunk_features.n_harmonics);
  archive.each("component", model.components,
               [&](const std::string &at, Component &part) { transfer(archive, at, part); });
}

} // namespace

void write_model(const std::filesystem::path &path, StoredModel stored) {
  PendingFile pending(path);
  NetcdfFile file(pending);
  file.set_format(format, version);
  file.set_number("threshold", stored.gate(stored.promise).threshold);
  transfer({file, false}, stored);
  file.close();
  pending.seal();
  pending.commit();
}

StoredModel read_model(const std::filesystem::path &path) {
  verify_seal(path);
  NetcdfFile file(path);
  file.check_format(format, version);
  StoredModel stored;
  transfer({file, true}, stored);
  stored.model.validate();
  return stored;
}

} // namespace UQDeepONet
