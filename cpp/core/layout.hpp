// The plain data that the count table, the chain and the kernels share.
//
// Kernels are compiled once per instruction set, so nothing here may be an inline function with
// external linkage: the linker could hand its AVX-512 copy to the baseline path.
#pragma once

#include <cstddef>
#include <cstdint>

namespace brisklda {

using Topic = uint16_t;
// A word's place in the vocabulary sorted by falling frequency. Only the table knows word ids.
using Rank = uint32_t;
using Short = uint16_t;  // the upper half of a float

constexpr int kMaxTopics = 65000;
constexpr Topic kNoTopic = 0xFFFF;  // a token that is not in the counts yet
constexpr int kLine = 16;           // 32-bit values in a cache line, and in the widest vector
constexpr int kSliceDocuments = 16;
constexpr int kBlockTopics = 64 * kLine;
constexpr int kMaxAcrossTopics = 24, kMaxFloatLaneTopics = 128, kMaxLaneTopics = 4096;

static constexpr int64_t whole_lines(int64_t n) { return (n + kLine - 1) / kLine * kLine; }

// The topic-word counts, one row a word. A slot is an index into a row: the topic, unless the row
// is sparse.
//
// The first n_dense ranks have dense rows, in a grid of `stride` 16-bit cells a row. `low` has each
// count's lower half, and `high` the upper half for the first n_wide ranks, which occur 65,536
// times or more. Those are always dense.
//
// The rest have sparse rows, as lists in `cells`: (k << 16 | n_k) for each n_k > 0, by k; then
// (K << 16) to the end of the row's lines.
struct Listed {
  uint32_t line;
  uint32_t length;
};

struct Rows {
  uint16_t *low, *high;
  uint32_t* cells;
  Listed* listed;  // by rank, with length K for a dense row; null if the grid is the whole table
  Rank n_wide;
  Rank n_dense;
  int stride;
  int n_topics;
};

// The integer lane kernel scales a word's n_kw + eta_w to add up to at most kMaxScaled. A count is
// multiplied by `unit`; or, for a heavy word, whose unit is below 0, shifted right by -unit bits.
constexpr int kMaxScaled = 0x7FFF, kMaxShift = 16;
struct WordScale {
  int16_t unit;
  uint16_t eta;  // scaled alike, and rounded down
  float eta_fraction;
};

// What the topic-word side contributes to a draw. Arrays by topic are zero past n_topics.
struct Weights {
  const float* alpha;
  const float* eta;  // by rank, or null when every word has common_eta
  float common_eta;
  const WordScale* scales;  // by rank in the grid; null if the integer lane kernel cannot run
  // n_k + sum(eta) in two parts: as much of n_k as an int holds, and the rest. A document's own
  // counts come off the first, so that a tiny sum(eta) survives in a topic that it alone uses.
  const int32_t* totals;
  const float* remainders;
  const Short* bounds;         // alpha_k / (n_k + sum(eta)), rounded up
  const double* block_masses;  // the bounds' sum in each block of kBlockTopics
};

// Tokens that changed topic. slots = from | to << 16. Where the frozen sparse row has no slot for
// the new topic, the word carries kNewEntry and `to` is the topic.
struct Moves {
  uint32_t* words;
  uint32_t* slots;
  int64_t size;
};
constexpr uint32_t kNewEntry = 1u << 31;

// The n_dk of a document that is sampled in segments, padded to whole lines.
struct Whole {
  const int32_t* present;
  const int32_t* frozen;  // at the start of the round, as the totals hold them
};

// Tokens are sorted by rank, so a word's repeats are adjacent.
struct Document {
  const Rank* words;
  Topic* topics;
  int32_t length;
  uint64_t key;        // of its random numbers
  const Whole* whole;  // null unless this is a segment
};

// Documents of similar length, longest first, that are sampled side by side.
struct Slice {
  Document documents[kSliceDocuments];
  int size;
};

}  // namespace brisklda
