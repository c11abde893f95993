// Compiled once per instruction set, which BRISKLDA_ISA names.
#include <new>

#include "across.hpp"
#include "float_lanes.hpp"
#include "infer.hpp"
#include "integer_lanes.hpp"
#include "merge.hpp"
#include "rows.hpp"

#define BRISKLDA_QUOTED(name) #name
#define BRISKLDA_NAME(name) BRISKLDA_QUOTED(name)

namespace brisklda::isa {

// A lane kernel lives in the scratch space, as the largest would not fit some threads' stacks.
static constexpr size_t lane_bytes(int n_topics) {
  const bool many = n_topics > kMaxUnrolledTopics && n_topics <= kMaxLaneTopics;
  return many ? sizeof(IntegerLanes<kMaxLaneTopics>) : sizeof(IntegerLanes<kMaxUnrolledTopics>);
}

template <template <int> class Sized, int kSize>
__attribute__((noinline)) static void sample_with(const Round& round, const Slice& slice,
                                                  Moves& moves) {
  using Kernel = Sized<kSize>;
  static_assert(sizeof(Kernel) <= lane_bytes(kSize));
  for (int first = 0; first < slice.size; first += kWidth) {
    const int n = smaller(kWidth, slice.size - first);
    Kernel::sample(*new (round.scratch) Kernel(round, slice.documents + first, n), moves);
  }
}

// Finds the smallest of a kernel's sizes with room for the topics.
template <template <int> class Kernel, int kSize, int kStep, int kLargest>
static void sample_lanes(const Round& round, const Slice& slice, Moves& moves) {
  if constexpr (kSize < kLargest) {
    if (round.rows.n_topics > kSize) {
      return sample_lanes<Kernel, kSize + kStep, kStep, kLargest>(round, slice, moves);
    }
  }
  sample_with<Kernel, kSize>(round, slice, moves);
}

extern const Kernels BRISKLDA_ISA;
constinit const Kernels BRISKLDA_ISA{
    BRISKLDA_NAME(BRISKLDA_ISA),
    [](int n_topics) { return lane_bytes(n_topics) + row_scratch_bytes(n_topics); },
    sample_lanes<Across, 4, 4, kMaxAcrossTopics>,
    sample_lanes<FloatLanes, kWidth, kWidth, kMaxFloatLaneTopics>,
    [](const Round& round, const Slice& slice, Moves& moves) {
      round.rows.n_topics > kMaxUnrolledTopics
          ? sample_with<IntegerLanes, kMaxLaneTopics>(round, slice, moves)
          : sample_lanes<IntegerLanes, 2 * kLayer, kLayer, kMaxUnrolledTopics>(round, slice, moves);
    },
    [](const Round& round, const Slice& slice, Moves& moves) {
      sample_rows(round, slice, round.scratch + lane_bytes(round.rows.n_topics), moves);
    },
    merge,
    weigh_topics,
    inference_bytes,
    infer,
    draw,
};

}  // namespace brisklda::isa
