#pragma once

// The grouped operations in plain Kokkos and Kokkos Kernels, for back ends other than CUDA and for
// double precision.

#include <uqdeeponet/surrogate/base/kokkos_versions.h>
#include <uqdeeponet/surrogate/kernels/gemm.h>

#include <KokkosBatched_ApplyQ_Decl.hpp>
#include <KokkosBatched_Gemm_Decl.hpp>
#include <KokkosBatched_Gemm_TeamVector_Impl.hpp>
#include <KokkosBatched_QR_Decl.hpp>

namespace UQDeepONet::portable {

using Space = Kokkos::DefaultExecutionSpace;
using Teams = Kokkos::TeamPolicy<Space>;
using TeamMember = Teams::member_type;

inline constexpr int vector_length = internal::kokkos_has_gpu ? 32 : 1;

template <class T>
KOKKOS_INLINE_FUNCTION auto make_view(const Batch<T> &batch, int member, bool transposed) {
  return Kokkos::View<T **, Kokkos::LayoutStride, Space::memory_space, Kokkos::MemoryUnmanaged>(
      &batch(member, 0, 0),
      transposed ? Kokkos::LayoutStride(batch.n_columns, 1, batch.n_rows, batch.row_stride)
                 : Kokkos::LayoutStride(batch.n_rows, batch.row_stride, batch.n_columns, 1));
}

template <class T>
void multiply(const GemmArguments<T> &gemm, int n_members) {
  namespace KB = KokkosBatched;
  using TeamGemm = KB::TeamVectorGemm<TeamMember, KB::Trans::NoTranspose, KB::Trans::NoTranspose,
                                      KB::Algo::Gemm::Unblocked>;
  Kokkos::parallel_for(
      "product", Teams(n_members, Kokkos::AUTO, vector_length),
      KOKKOS_LAMBDA(const TeamMember &team) {
        const int member = team.league_rank();
        TeamGemm::invoke(team, T(1),
                         make_view(gemm.a.table, member, gemm.transpose == Transpose::left),
                         make_view(gemm.b, member, gemm.transpose == Transpose::right), gemm.beta,
                         make_view(gemm.c, member, false));
      });
}

/// One team per member and product.
template <class T, class Store>
void multiply(const char *label, const LaunchGroup<Gemm<T, Store>> &group, int n_members) {
  Kokkos::parallel_for(
      label, Teams(n_members * group.size, Kokkos::AUTO, vector_length),
      KOKKOS_LAMBDA(const TeamMember &team) {
        const int m = team.league_rank() / group.size;
        const Gemm<T, Store> &problem = group.problems[team.league_rank() % group.size];
        const GemmArguments<T> &gemm = problem.arguments;
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, gemm.c.n_rows), [&](int i) {
          Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, gemm.c.n_columns), [&](int j) {
            T sum = 0;
            for (int k = 0; k < gemm.get_inner_size(); ++k)
              sum += (gemm.transpose == Transpose::left ? gemm.a(m, k)[i] : gemm.a(m, i)[k]) *
                     (gemm.transpose == Transpose::right ? gemm.b(m, j, k) : gemm.b(m, k, j));
            std::array<typename Gemm<T, Store>::Operands, 1> operands = {};
            problem.load_operands(m, i, 0, j, operands);
            problem.store_result(m, i, j, sum, operands[0]);
          });
        });
      });
}

/// One team per member and matrix. A template, so that only its users compile it.
template <std::same_as<QrArguments> Problem>
void orthonormalize(const LaunchGroup<Problem> &group, int n_members) {
  namespace KB = KokkosBatched;
  using Scratch = Kokkos::View<float *, Space::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  const auto scratch_size = Kokkos::PerTeam(to_int(2 * Scratch::shmem_size(QrArguments::max_size)));
  Kokkos::parallel_for(
      "QR",
      Teams(n_members * group.size, Kokkos::AUTO, vector_length).set_scratch_size(0, scratch_size),
      KOKKOS_LAMBDA(const TeamMember &team) {
        const int member = team.league_rank() / group.size;
        const Problem &problem = group.problems[team.league_rank() % group.size];
        const int n = problem.matrix.n_rows;
        const Scratch reflectors(team.team_scratch(0), n);
        const Scratch work(team.team_scratch(0), n);
        const auto columns = make_view(problem.matrix, member, true);
        const auto result = make_view(problem.result, member, true);
        Kokkos::parallel_for(Kokkos::TeamVectorRange(team, n * n),
                             [&](int i) { result(i / n, i % n) = i / n == i % n ? 1 : 0; });
        KB::TeamVectorQR<TeamMember, KB::Algo::QR::Unblocked>::invoke(team, columns, reflectors,
                                                                      work);
        team.team_barrier();
        KB::TeamVectorApplyQ<TeamMember, KB::Side::Left, KB::Trans::NoTranspose,
                             KB::Algo::ApplyQ::Unblocked>::invoke(team, columns, reflectors, result,
                                                                  work);
      });
}

} // namespace UQDeepONet::portable
