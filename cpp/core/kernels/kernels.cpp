// Compiled once per instruction set, which BRISKLDA_ISA names.
#include "infer.hpp"
#include "merge.hpp"
#include "rows.hpp"
#ifndef __AVX512F__
#include "lanes.hpp"
#endif

#define BRISKLDA_QUOTED(name) #name
#define BRISKLDA_NAME(name) BRISKLDA_QUOTED(name)

namespace brisklda::isa {

#ifdef __AVX512F__
// The counts of sixteen lanes would not fit the first-level cache.
extern const Kernels avx2;
static void sample_lanes(const Round& round, const Slice& slice, Moves& moves) {
  avx2.sample_lanes(round, slice, moves);
}
#endif

extern const Kernels BRISKLDA_ISA;
constinit const Kernels BRISKLDA_ISA{
    BRISKLDA_NAME(BRISKLDA_ISA),
    scratch_bytes,
    sample_lanes,
    sample_rows,
    merge,
    weigh_topics,
    inference_bytes,
    infer,
    draw,
};

}  // namespace brisklda::isa
