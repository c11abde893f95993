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

  // For each token of each wanted document, calls visit(document, place in the sampler's order,
  // index in texts.tokens, rank).
  template <class Wanted, class Visit>
  void sort(const Table& table, const Texts& texts, int64_t first, int64_t last, Wanted wanted,
            Visit visit) {
    items_.resize(texts.offsets[last] - texts.offsets[first]);
    size_t size = 0;
    for (int64_t d = first; d < last; ++d) {
      if (!wanted(d)) continue;
      for (int64_t i = texts.offsets[d]; i < texts.offsets[d + 1]; ++i) {
        items_[size++] = {table.rank_of(texts.tokens[i]), uint32_t(d - first),
                          uint32_t(i - texts.offsets[first])};
      }
    }
    items_.resize(size);
    sort_by_rank(std::bit_width(uint64_t(table.n_words())));
    places_.assign(last - first, 0);
    for (const Item& item : items_) {
      visit(first + item.document, places_[item.document]++, texts.offsets[first] + item.index,
            item.rank);
    }
  }

 private:
  struct Item {
    Rank rank;
    uint32_t document, index;
  };

  void sort_by_rank(int n_bits) {
    constexpr int kMaxBits = 10;
    const int n_passes = (n_bits + kMaxBits - 1) / kMaxBits;
    const int bits = (n_bits + n_passes - 1) / n_passes;
    const Rank mask = (1 << bits) - 1;
    spare_.resize(items_.size());
    for (int shift = 0; shift < n_bits; shift += bits) {
      std::array<uint32_t, (1 << kMaxBits) + 1> starts{};
      for (const Item& item : items_) ++starts[(item.rank >> shift & mask) + 1];
      for (Rank digit = 0; digit < mask; ++digit) starts[digit + 1] += starts[digit];
      for (const Item& item : items_) spare_[starts[item.rank >> shift & mask]++] = item;
      items_.swap(spare_);
    }
  }

  std::vector<Item> items_, spare_;
  std::vector<int32_t> places_;
};

}  // namespace brisklda
