#pragma once

// The two passes over a RowSource in Kokkos' default execution space. The source streams through
// the device, and the other factor and the result stay there.

#include <uqdeeponet/surrogate/reduction/principal_components.h>

namespace UQDeepONet::internal {

/// source * basis^T.
Matrix<double> project_on_device(const RowSource &source, MatrixView<const double> basis);

/// weights * source.
Matrix<double> combine_on_device(const RowSource &source, MatrixView<const double> weights);

} // namespace UQDeepONet::internal
