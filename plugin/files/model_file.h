#pragma once

#include <uqdeeponet/plugin/learning/calibration_record.h>
#include <uqdeeponet/plugin/parameters/fingerprint.h>

#include <filesystem>

namespace UQDeepONet {

/// What model.nc holds.
struct StoredModel {
  Model model;
  /// The solver, the inputs and all else that decided the weights.
  Fingerprint made_with;
  CalibrationRecord calibration;
  /// That of the run which wrote the file.
  Promise promise;
  /// Training or calibration has seen the gathered solves before this position.
  std::size_t n_gathered = 0;

  Gate gate(const Promise &wanted) const { return calibration.gate(wanted); }
};

void write_model(const std::filesystem::path &path, StoredModel stored);
StoredModel read_model(const std::filesystem::path &path);

} // namespace UQDeepONet
