#include "slice_sampler.hpp"

#include <algorithm>

#include "random.hpp"

namespace brisklda {
namespace {

constexpr int kFewDocuments = 4;
constexpr int kLongDocument = 1 << 13;
constexpr int kMaxSegment = 1 << 12;
constexpr int32_t kLaneLength = 1 << 24;  // the lane kernels count in floats
constexpr int kTopicsPerHeadToken = 128;  // shorter heads would not repay opening them

int64_t tokens_of(const Slice& slice) {
  int64_t tokens = 0;
  for (const Document& document : documents_of(slice)) tokens += document.length;
  return tokens;
}

// Too few documents to keep a core busy, each long enough to repay opening its segments.
bool suits_segments(const Slice& slice, int n_topics) {
  return slice.size <= kFewDocuments &&
         slice.documents[slice.size - 1].length >= std::max(kLongDocument, 16 * n_topics);
}

// Tokens [first, first + length), with random numbers of their own.
Document segment_of(const Document& document, int64_t first, int32_t length, const Whole* whole) {
  return {document.words + first, document.topics + first, length, subkey(document.key, first),
          whole};
}

// Keeps the slice's longest document first, and leaves out an empty one.
void insert(Slice& slice, const Document& document) {
  if (document.length == 0) return;
  Document* at = slice.documents + slice.size++;
  for (; at > slice.documents && at[-1].length < document.length; --at) *at = at[-1];
  *at = document;
}

void count_topics(const Topic* topics, int32_t n_tokens, std::span<int32_t> n_dk) {
  std::ranges::fill(n_dk, 0);
  for (Topic topic : std::span(topics, n_tokens)) ++n_dk[topic];
}

}  // namespace

void SliceSampler::sample(const Round& round, const Slice& slice, Moves& moves) {
  if (sequential_ || !suits_segments(slice, round.rows.n_topics)) {
    return sample_together(round, slice, slice.documents[0].length, moves);
  }
  for (const Document& document : documents_of(slice)) sample_segments(round, document, moves);
}

// A slice of segments at a time. A segment misses only the moves of the others in its slice, which
// is at most an eighth of the document.
void SliceSampler::sample_segments(const Round& round, const Document& document, Moves& moves) {
  std::vector<int32_t> frozen(round.rows.stride);
  count_topics(document.topics, round.placing ? 0 : document.length, frozen);
  std::vector<int32_t> present = frozen;
  const std::vector<int32_t> earlier_shift(round.shift, round.shift + round.rows.n_topics);
  const Whole whole{present.data(), frozen.data()};
  const int64_t length = std::min(document.length / (8 * kSliceDocuments), kMaxSegment);
  for (int64_t next = 0; next < document.length;) {
    Slice slice{};
    while (slice.size < kSliceDocuments && next < document.length) {
      const int32_t size = std::min(length, document.length - next);
      insert(slice, segment_of(document, next, size, &whole));
      next += size;
    }
    sample_together(round, slice, document.length, moves);
    for (int k = 0; k < round.rows.n_topics; ++k) {
      present[k] = frozen[k] + (round.shift[k] - earlier_shift[k]);
    }
  }
}

void SliceSampler::sample_together(const Round& round, const Slice& slice, int32_t longest_document,
                                   Moves& moves) {
  if (longest_document >= kLaneLength || round.rows.n_dense == 0) {
    run(kernels_.sample_rows, round, slice, moves);
  } else if (round.rows.listed) {
    sample_heads_then_tails(round, slice, moves);
  } else {
    run(kernel_for(round, slice.size), round, slice, moves);
  }
}

// A document's head is its words with dense rows, which come first. A lane kernel takes the heads.
void SliceSampler::sample_heads_then_tails(const Round& round, const Slice& slice, Moves& moves) {
  Slice heads{}, tails{};
  Whole wholes[kSliceDocuments];
  int32_t head_lengths[kSliceDocuments];
  for (int j = 0; j < slice.size; ++j) {
    const Document& document = slice.documents[j];
    const Whole* whole = document.whole ? document.whole : wholes + j;
    const Rank* end = document.words + document.length;
    const int32_t n = head_lengths[j] =
        std::lower_bound(document.words, end, round.rows.n_dense) - document.words;
    insert(heads, segment_of(document, 0, n, whole));
    insert(tails, segment_of(document, n, document.length - n, whole));
  }
  const Kernels::Sample kernel = kernel_for(round, heads.size);
  if (heads.size < lanes_from_ || kernel == kernels_.sample_rows ||
      tokens_of(heads) * kTopicsPerHeadToken < int64_t{heads.size} * round.rows.n_topics) {
    return run(kernels_.sample_rows, round, slice, moves);
  }

  // Segments have their counts already, and those stay as they are through a slice.
  const int n_counted = slice.documents[0].whole ? 0 : slice.size, stride = round.rows.stride;
  n_dk_.resize(2 * kSliceDocuments * stride);
  const auto count = [&](int j, int32_t n_tokens, bool present) {
    const std::span n_dk = std::span(n_dk_).subspan((2 * j + present) * stride, stride);
    count_topics(slice.documents[j].topics, n_tokens, n_dk);
    return n_dk.data();
  };
  for (int j = 0; j < n_counted; ++j) {
    const int32_t* frozen = count(j, round.placing ? 0 : slice.documents[j].length, false);
    wholes[j] = {frozen, frozen};
  }
  run(kernel, round, heads, moves);
  for (int j = 0; j < n_counted; ++j) {
    wholes[j].present = count(j, round.placing ? head_lengths[j] : slice.documents[j].length, true);
  }
  run(kernels_.sample_rows, round, tails, moves);
}

// For documents whose words all have dense rows.
Kernels::Sample SliceSampler::kernel_for(const Round& round, int n_documents) const {
  const bool fills_lanes = n_documents >= lanes_from_;
  if (round.rows.n_topics <= kMaxAcrossTopics && fills_lanes) return kernels_.sample_across;
  if (round.rows.n_topics <= kMaxFloatLaneTopics) return kernels_.sample_floats;
  if (fills_lanes && round.weights.scales) return kernels_.sample_integers;
  return kernels_.sample_rows;
}

void SliceSampler::run(Kernels::Sample kernel, const Round& round, const Slice& slice,
                       Moves& moves) {
  kernel(round, slice, moves);
  if (kernel != kernels_.sample_rows) lane_tokens_ += tokens_of(slice);
}

}  // namespace brisklda
