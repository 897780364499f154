#pragma once

#include <uqdeeponet/surrogate/base/matrix.h>

namespace UQDeepONet {

/// Memory that grows on demand and is then reused, so that repeated queries do not allocate.
class Scratch {
public:
  MatrixView<float> matrix(std::size_t n_rows, std::size_t n_columns) {
    if (storage.size() < n_rows * n_columns)
      storage = Matrix<float>(n_rows, n_columns);
    return {storage.data(), n_rows, n_columns, n_columns};
  }

private:
  Matrix<float> storage;
};

} // namespace UQDeepONet
