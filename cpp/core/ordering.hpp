// The sampler's order of a document's tokens: by rank, and repeats in reading order. It is worked
// out again whenever it is needed, rather than stored.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "table.hpp"

namespace brisklda {

// Documents as the caller has them: word ids in reading order.
struct Texts {
  std::span<const int32_t> tokens;
  std::span<const int64_t> offsets;

  int64_t size() const { return offsets.size() - 1; }
  int64_t length(int64_t d) const { return offsets[d + 1] - offsets[d]; }
};

// Cuts documents [first, last) into runs of about `n_tokens` tokens, and returns the boundaries.
inline std::vector<int64_t> batches_of(const Texts& texts, int64_t first, int64_t last,
                                       int64_t n_tokens) {
  std::vector<int64_t> bounds{first};
  for (int64_t d = first + 1; d <= last; ++d) {
    if (d == last || texts.offsets[d] - texts.offsets[bounds.back()] >= n_tokens) {
      bounds.push_back(d);
    }
  }
  return bounds;
}

// Sorts many documents in one radix sort, which costs a few nanoseconds a token however short they
// are.
class TokenSorter {
 public:
  static constexpr int64_t kBatchTokens = 1 << 13;

  // positions[d] is where a document's tokens start in the sampler's order, or below 0 to leave it
  // out. For each token, calls visit(position, index in texts.tokens, rank).
  template <class Visit>
  void sort(const Table& table, const Texts& texts, int64_t first, int64_t last,
            std::span<const int64_t> positions, Visit visit) {
    const int64_t start = texts.offsets[first], n_tokens = texts.offsets[last] - start;
    for (auto* items : {&items_, &spare_}) items->resize(std::max(std::ssize(*items), n_tokens));
    documents_.resize(items_.size());
    size_t size = 0;
    for (int64_t d = first; d < last; ++d) {
      if (positions[d] < 0) continue;
      for (int64_t i = texts.offsets[d], end = texts.offsets[d + 1]; i < end; ++i) {
        items_[size++] = {table.rank_of(texts.tokens[i]), uint32_t(i - start)};
        documents_[i - start] = d - first;
      }
    }
    sort_by_rank(size, std::bit_width(uint64_t(table.n_words())));
    next_.assign(texts.offsets.begin() + first, texts.offsets.begin() + last);
    for (const Item item : std::span(items_).first(size)) {
      spare_[next_[documents_[item.index]]++ - start] = item;
    }
    for (int64_t d = first; d < last; ++d) {
      if (int64_t position = positions[d]; position >= 0) {
        for (const Item item : std::span(spare_).subspan(texts.offsets[d] - start, texts.length(d)))
          visit(position++, start + item.index, item.rank);
      }
    }
  }

 private:
  struct Item {
    Rank rank;
    uint32_t index;  // in the batch
  };

  void sort_by_rank(size_t size, int n_bits) {
    constexpr int kMaxBits = 10;
    const int n_passes = (n_bits + kMaxBits - 1) / kMaxBits;
    const int bits = (n_bits + n_passes - 1) / n_passes;
    const Rank mask = (1 << bits) - 1;
    for (int shift = 0; shift < n_bits; shift += bits) {
      const std::span<const Item> items(items_.data(), size);
      std::array<uint32_t, (1 << kMaxBits) + 1> starts{};
      for (const Item item : items) ++starts[(item.rank >> shift & mask) + 1];
      for (Rank digit = 0; digit < mask; ++digit) starts[digit + 1] += starts[digit];
      for (const Item item : items) spare_[starts[item.rank >> shift & mask]++] = item;
      items_.swap(spare_);
    }
  }

  std::vector<Item> items_, spare_;
  std::vector<uint32_t> documents_;  // by index
  std::vector<int64_t> next_;        // each document's next place
};

}  // namespace brisklda
