// Compiled once per instruction set, which BRISKLDA_ISA names.
#include "infer.hpp"
#include "lanes.hpp"
#include "merge.hpp"
#include "rows.hpp"

#define BRISKLDA_QUOTED(name) #name
#define BRISKLDA_NAME(name) BRISKLDA_QUOTED(name)

namespace brisklda::isa {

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
