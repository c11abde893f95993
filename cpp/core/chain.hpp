// The Markov chain: AD-LDA (Newman, Asuncion, Smyth and Welling 2009) in frozen rounds.
//
// A round has two phases. First its documents are sampled, in any order, against a table that no
// one writes, and their moves are logged. Then the moves are applied, split by word. Between
// rounds, rows may change form.
#pragma once

#include <functional>
#include <optional>

#include "assignments.hpp"
#include "dense_rows.hpp"
#include "slice_sampler.hpp"
#include "smoothing.hpp"

namespace brisklda {

// What a round changes: the moves, and the net change to each n_k.
struct Changes {
  std::vector<Moves> logs;
  std::vector<int64_t> shift;
};

// Replaces this process's changes by those of all processes, which must last until the next call.
using Exchange = std::function<void(Changes&)>;

enum class Pass {
  kResample,   // take each token out, draw its topic, put it back
  kOverrelax,  // the same, with draws that avoid the old topic
  kPlace,      // draw a first topic for tokens that are not in the table yet
  kReplay,     // enter such tokens with the topics that they already have
};

class Chain {
 public:
  // `lanes_from` is the SliceSampler's. Given `row_costs`, rows take the cheapest form each round.
  Chain(Table& table, const Schedule& schedule, const Assignments& assignments, uint64_t seed,
        int n_threads, int lanes_from, std::optional<RowCosts> row_costs);

  void set_priors(std::span<const double> alpha, std::span<const double> eta, double eta_share);

  // Runs rounds [first, first + count), numbered straight through the sweeps.
  void run(Pass pass, int64_t first, int64_t count, const Exchange& exchange);

  const char* isa() const { return kernels_.name; }
  int64_t lane_tokens() const;  // how many tokens the lane kernels have sampled

 private:
  struct alignas(64) Worker {
    SliceTokens tokens;
    Buffer<char> scratch;
    Buffer<int32_t> shift;
    std::optional<SliceSampler> sampler;
  };

  int64_t n_tasks(int64_t round) const;
  void choose_forms();
  void sample(Pass pass, int64_t round, int64_t task, Worker& worker);
  void replay(const Slice& slice, Moves& moves, int32_t* shift) const;
  void collect_shift();
  void apply(Pass pass, std::span<const Moves> logs, int part);

  Table& table_;
  const Schedule& schedule_;
  const Assignments& assignments_;
  const Kernels& kernels_;
  const uint64_t seed_;
  const int n_threads_;
  const std::optional<RowCosts> row_costs_;
  std::optional<Smoothing> smoothing_;
  std::vector<Worker> workers_;
  std::vector<std::pair<Buffer<uint32_t>, int64_t>> spares_;  // for each part, with its size
  Buffer<uint32_t> logged_words_, logged_slots_;
  Changes changes_;
  uint64_t stamp_ = 1;
};

}  // namespace brisklda
