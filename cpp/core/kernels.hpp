// The hot loops, compiled once per instruction set from kernels/. Every build gives the same bits.
#pragma once

#include "layout.hpp"

namespace brisklda {

// What a thread needs to sample slices of one round.
struct Round {
  Rows rows;
  Weights weights;
  bool placing;      // tokens have kNoTopic, and enter the counts as they are drawn
  bool overrelaxed;  // draws avoid the old topic: see `opposite` in draw.hpp
  int32_t* shift;    // the thread's net change to each n_k
  char* scratch;     // the thread's own: scratch_bytes(), zeroed, aligned to a cache line
  uint64_t stamp;    // differs from round to round, and is never 0
};

// A new document: its ranks with repeats adjacent, and where its expected topic counts go.
struct Query {
  const Rank* words;
  Topic* topics;  // work space, one a token
  int32_t length;
  double* expected_counts;
};
constexpr int kQueryLanes = 8;

struct InferencePlan {
  Rows rows;
  Weights weights;
  const float* inverse_denominators;
  uint64_t seed;
  int burn_in;
  int n_samples;
  int cached_words;  // rows of phi that a lane's scratch has room for; at least 1
};

struct Kernels {
  const char* name;
  size_t (*scratch_bytes)(int n_topics);
  // Each appends to `moves`, which has room for every token and kLine more.
  using Sample = void (*)(const Round&, const Slice&, Moves& moves);
  Sample sample_across, sample_floats, sample_integers, sample_rows;
  // Applies the moves of the words that belong to `part`. `spare` holds 3 * (moves + 1) values.
  void (*merge)(const Rows&, const Moves* logs, size_t n_logs, int part, int n_parts, bool placing,
                uint32_t* spare);
  // Turns totals into Weights::bounds and Weights::block_masses.
  void (*weigh_topics)(int n_topics, const Weights&, Short* bounds, double* block_masses);
  size_t (*inference_bytes)(int n_topics, int cached_words);  // of scratch, for each query
  // Up to kQueryLanes queries, longest first.
  void (*infer)(const InferencePlan&, const Query* queries, int n_queries, char* scratch);
  // The two-level draw alone, on whole lines of weights, with given random numbers.
  int (*draw)(const float* weights, int n, float u_column, float u_line, float* scratch);
};

}  // namespace brisklda
