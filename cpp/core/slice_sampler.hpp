// Which kernel samples which tokens of a slice.
#pragma once

#include <span>
#include <vector>

#include "kernels.hpp"

namespace brisklda {

inline std::span<const Document> documents_of(const Slice& slice) {
  return std::span(slice.documents).first(slice.size);
}

// One for each thread.
class SliceSampler {
 public:
  // Kernels that pay for every lane, used or not, take at least `lanes_from` documents. A
  // `sequential` chain samples no document in segments.
  SliceSampler(const Kernels& kernels, int lanes_from, bool sequential)
      : kernels_(kernels), lanes_from_(lanes_from), sequential_(sequential) {}

  void sample(const Round& round, const Slice& slice, Moves& moves);

  int64_t lane_tokens() const { return lane_tokens_; }  // how many the lane kernels have sampled

 private:
  void sample_segments(const Round& round, const Document& document, Moves& moves);
  void sample_together(const Round& round, const Slice& slice, int32_t longest_document,
                       Moves& moves);
  void sample_heads_then_tails(const Round& round, const Slice& slice, Moves& moves);
  Kernels::Sample kernel_for(const Round& round, int n_documents) const;
  void run(Kernels::Sample kernel, const Round& round, const Slice& slice, Moves& moves);

  const Kernels& kernels_;
  const int lanes_from_;
  const bool sequential_;
  std::vector<int32_t> n_dk_;  // frozen, then present, for each document that is sampled in two
  int64_t lane_tokens_ = 0;
};

}  // namespace brisklda
