#pragma once

#include <uqdeeponet/plugin/mpi/ranks.h>
#include <uqdeeponet/plugin/samples/solved_set.h>
#include <uqdeeponet/surrogate/base/scattered.h>

namespace UQDeepONet {

enum class Constraining {
  fully,
  /// For a difference of two vectors.
  homogeneously,
  /// The transpose of that.
  transposed
};

/// How the entries of one argument, on the mesh as it is now, relate to values at the model's
/// points. Values list the components one after another. Every rank holds all of it.
struct Transfer {
  /// An entry, and its place in the caller's vector.
  struct Slot {
    std::size_t entry;
    std::size_t place;
  };

  std::size_t n_entries = 0;
  /// The size of the caller's vector.
  std::size_t n_places = 0;
  /// Only on a shared mesh: the entries for which this rank speaks, and those for which it has
  /// room.
  std::vector<Slot> owned;
  std::vector<Slot> held;
  /// Whether places count this rank's cells, rather than all entries. Only then is `held` filled.
  bool has_local_places = false;
  /// Of each entry.
  std::vector<unsigned> components;

  /// The values of a function at the sites decide the entries.
  Matrix<double> sites;
  SparseMap from_sites;
  SparseMap to_points;
  /// A model's point that lies outside the mesh, as text. If there is one, the maps are void.
  std::string stray_point;

  /// Applies the constraints as they are at the time of the call. Collective.
  std::function<void(Span<double>, Constraining)> constrain = [](Span<double>, Constraining) {};
  MeshMark mark;
};

/// What one argument of a solver is made of: plain numbers, or a function on a mesh. It refers to
/// the caller's objects, and sees them as they are at each call. On a shared mesh all but the first
/// four functions are collective.
class Space {
public:
  /// Hears, piece by piece, the bytes that a Transfer depends on.
  using StateVisitor = std::function<void(const void *bytes, std::size_t count)>;

  enum class Kind { numbers, function, cell_values, finite_elements };

  virtual ~Space() = default;

  virtual Kind kind() const = 0;

  /// False until the caller has made the mesh and distributed the unknowns.
  virtual bool ready() const { return true; }
  virtual unsigned n_components() const = 0;
  virtual void visit_state(const StateVisitor & /*visit*/) const {}

  virtual Ranks ranks() const = 0;

  /// Changes with the mesh and the element.
  virtual MeshMark mark() const { return {}; }

  /// Rows that the model may take as its points: at least `count`, unless fewer hold all there is.
  virtual Matrix<double> candidate_points(std::size_t count, bool is_result) const = 0;

  /// `points` is null for numbers.
  virtual Transfer transfer(const ScatteredPoints *points) const = 0;
};

/// `count` numbers, in that many equal components. The communicator's ranks hold the same numbers
/// and share each solve.
std::shared_ptr<const Space> number_space(std::size_t count, unsigned n_components,
                                          MPI_Comm communicator);

} // namespace UQDeepONet
