#include <uqdeeponet/plugin/drop_in/operator.h>
#include <uqdeeponet/surrogate/base/require.h>

namespace UQDeepONet::internal {

void UQDEEPONET_NEEDS_FLAVOUR() {}

dealii::LinearOperator<dealii::Vector<double>> as_linear_operator(const StandIn::Derivative &map) {
  using Vector = dealii::Vector<double>;
  const auto product = [](const auto &apply, std::size_t n_rows, std::size_t n_columns, bool add) {
    return [=](Vector &to, const Vector &from) {
      UQDEEPONET_REQUIRE(from.size() == n_columns && (!add || to.size() == n_rows),
                         "The Jacobian takes {} values to {} here, but was given {}.", n_columns,
                         n_rows, from.size());
      Vector result(n_rows);
      apply(Span<const double>(from.begin(), n_columns), Span<double>(result.begin(), n_rows));
      if (add)
        to += result;
      else
        to = result;
    };
  };
  const auto resize = [](std::size_t n) {
    return [n](Vector &vector, bool omit_zeroing) { vector.reinit(n, omit_zeroing); };
  };
  dealii::LinearOperator<Vector> result;
  result.vmult = product(map.apply, map.n_rows, map.n_columns, false);
  result.vmult_add = product(map.apply, map.n_rows, map.n_columns, true);
  result.Tvmult = product(map.apply_transposed, map.n_columns, map.n_rows, false);
  result.Tvmult_add = product(map.apply_transposed, map.n_columns, map.n_rows, true);
  result.reinit_range_vector = resize(map.n_rows);
  result.reinit_domain_vector = resize(map.n_columns);
  return result;
}

} // namespace UQDeepONet::internal
