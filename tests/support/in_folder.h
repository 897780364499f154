#pragma once

#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/tests/support/checks.h>

#include <unistd.h>

#include <format>

namespace UQDeepONet {

/// Runs each test in an empty working directory.
class InFolder : public testing::Test {
protected:
  InFolder() {
    std::filesystem::create_directory(folder);
    std::filesystem::current_path(folder);
  }
  ~InFolder() override {
    std::error_code ignored;
    std::filesystem::current_path(before, ignored);
    std::filesystem::remove_all(folder, ignored);
  }

  static std::string bytes_of(const std::filesystem::path &path) {
    std::ifstream file = open_for_reading(path);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  static void write_npy(const std::string &name, const std::string &type, bool fortran_order,
                        const std::string &shape, const std::string &data) {
    const std::string header =
        std::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", type,
                    fortran_order ? "True" : "False", shape);
    write_text(name, std::format("\x93NUMPY\x01"
                                 "{}{}{}{}{}",
                                 '\0', static_cast<char>(header.size()), '\0', header, data));
  }

  static void write_npy(const std::string &name, const Matrix<double> &values) {
    write_npy(name, "<f8", false, std::format("({}, {})", values.n_rows(), values.n_columns()),
              {reinterpret_cast<const char *>(values.data()), values.size() * sizeof(double)});
  }

private:
  std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::path folder =
      std::filesystem::temp_directory_path() / std::format("uqdeeponet test {}", getpid());
};

} // namespace UQDeepONet
