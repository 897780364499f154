#include <uqdeeponet/plugin/fields/space.h>
#include <uqdeeponet/surrogate/base/require.h>

namespace UQDeepONet {
namespace {

class NumberSpace : public Space {
public:
  NumberSpace(std::size_t count, unsigned n_components, const Ranks &sharers)
      : count(count), width(n_components), sharers(sharers) {}

  Kind kind() const override { return Kind::numbers; }
  unsigned n_components() const override { return width; }
  Ranks ranks() const override { return sharers; }

  Matrix<double> candidate_points(std::size_t /*count*/, bool /*is_result*/) const override {
    const std::size_t n = count / width;
    return Points{{uniform_axis("", n, 0, static_cast<double>(n - 1))}}.coordinates();
  }

  Transfer transfer(const ScatteredPoints * /*points*/) const override {
    Transfer result;
    result.n_entries = result.n_places = count;
    result.from_sites = result.to_points = SparseMap::identity(count);
    for (unsigned c = 0; c < width; ++c)
      result.components.insert(result.components.end(), count / width, c);
    return result;
  }

private:
  std::size_t count;
  unsigned width;
  Ranks sharers;
};

} // namespace

std::shared_ptr<const Space> number_space(std::size_t count, unsigned n_components,
                                          MPI_Comm communicator) {
  UQDEEPONET_REQUIRE(count > 0 && n_components > 0 && count % n_components == 0,
                     "{} numbers cannot make {} equal components of at least one.", count,
                     n_components);
  return std::make_shared<NumberSpace>(
      count, n_components, communicator == MPI_COMM_SELF ? Ranks() : Ranks(communicator));
}

} // namespace UQDeepONet
