#pragma once

// The one place that knows the types of vectors: numbers, std::vector, std::array, and deal.II's
// serial, distributed and block vectors. Each is copied to or from plain places.

#include <uqdeeponet/plugin/fields/binding.h>
#include <uqdeeponet/surrogate/base/error.h>

#include <deal.II/base/index_set.h>
#include <deal.II/lac/block_vector_base.h>
#include <deal.II/lac/vector.h>

namespace UQDeepONet::internal {

template <class T>
concept is_distributed = requires { requires !dealii::is_serial_vector<T>::value; };

template <class T>
concept has_blocks = requires { typename T::BlockType; };

template <class T>
concept can_resize = requires(T &vector) { vector.resize(1); };

template <class T>
inline constexpr bool is_array = false;
template <class T, std::size_t n>
inline constexpr bool is_array<std::array<T, n>> = true;

template <class T>
std::size_t size_of(const T &vector) {
  if constexpr (std::is_arithmetic_v<T>)
    return 1;
  else
    return vector.size();
}

/// This rank's places among `size` from `first` on, counted from there.
inline dealii::IndexSet owned_places(const Bound &bound, std::size_t first, std::size_t size) {
  if (bound.ranks.size() == 1)
    return dealii::complete_index_set(size);
  require(bound.points && !bound.has_local_places,
          "Numbers and cell values need a vector that is not distributed.");
  std::vector<dealii::types::global_dof_index> indices;
  for (const Transfer::Slot &slot : bound.owned)
    if (slot.place >= first && slot.place < first + size)
      indices.push_back(slot.place - first);
  dealii::IndexSet owned(size);
  owned.add_indices(indices.begin(), indices.end());
  owned.compress();
  return owned;
}

/// Of a distributed vector, only this rank's places are filled.
template <class T>
void read_places(const T &vector, const Bound &bound, Span<double> places, std::size_t first = 0) {
  if constexpr (std::is_arithmetic_v<T>)
    places[0] = static_cast<double>(vector);
  else if constexpr (has_blocks<T>)
    for (unsigned b = 0; b < vector.n_blocks(); first += vector.block(b++).size())
      read_places(vector.block(b), bound, places, first);
  else if constexpr (is_distributed<T>) {
    const dealii::IndexSet owned = owned_places(bound, first, vector.size());
    const std::vector<dealii::types::global_dof_index> indices(owned.begin(), owned.end());
    std::vector<typename T::value_type> values(indices.size());
    vector.extract_subvector_to(indices, values);
    for (std::size_t i = 0; i < indices.size(); ++i)
      places[first + indices[i]] = values[i];
  } else
    std::copy(vector.begin(), vector.end(), places.subspan(first).begin());
}

/// A vector of another size is resized, unless it has blocks. Ghost entries are brought up to date.
template <class T>
void write_places(T &vector, const Bound &bound, Span<const double> places, std::size_t first = 0) {
  if constexpr (std::is_arithmetic_v<T> || has_blocks<T> || is_array<T>)
    require(size_of(vector) == places.size(), "A vector has room for ", size_of(vector),
            " values, but needs it for ", places.size(), ".");

  if constexpr (std::is_arithmetic_v<T>)
    vector = static_cast<T>(std::is_integral_v<T> ? std::round(places[0]) : places[0]);
  else if constexpr (has_blocks<T>)
    for (unsigned b = 0; b < vector.n_blocks(); first += vector.block(b++).size())
      write_places(vector.block(b), bound, places.subspan(first, vector.block(b).size()), first);
  else if constexpr (is_distributed<T>) {
    // A vector with ghost entries is read-only, but takes the values of one without.
    const dealii::IndexSet owned = owned_places(bound, first, places.size());
    T writable;
    writable.reinit(owned, bound.ranks.communicator());
    for (const auto index : owned)
      writable(index) = places[index];
    writable.compress(dealii::VectorOperation::insert);
    if (vector.size() != places.size())
      vector.reinit(owned, bound.ranks.communicator());
    vector = writable;
  } else {
    if constexpr (can_resize<T>)
      vector.resize(places.size());
    else if constexpr (!is_array<T>)
      if (vector.size() != places.size())
        vector.reinit(places.size(), true);
    std::copy(places.begin(), places.end(), vector.begin());
  }
}

} // namespace UQDeepONet::internal
