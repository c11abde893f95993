// The topic-word counts n_kw and their totals n_k. layout.hpp draws the rows.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "buffer.hpp"
#include "layout.hpp"
#include "tokens.hpp"

namespace brisklda {

// Compressed rows, one a word id: the topics it has, in order, and their counts.
struct SparseCounts {
  std::span<const int64_t> starts;
  std::span<const int32_t> topics;
  std::span<const int32_t> counts;
};

class Table {
 public:
  // An empty table with room for each word's frequency. Words that occur `dense_from` times or more
  // may be given dense rows. With 0 they all have them, and there are no lists.
  Table(int n_topics, std::span<const int64_t> frequencies, int64_t dense_from);

  static double bytes_needed(int n_topics, std::span<const int64_t> frequencies,
                             int64_t dense_from);

  // Fills an empty table.
  void fill(const SparseCounts& counts);

  // Changes rows from one form to the other. `n_dense` is from rows().n_wide to most_dense().
  void set_n_dense(Rank n_dense);
  Rank most_dense() const { return most_dense_; }
  int length(Rank rank) const;  // how many topics a word that is not wide has

  int n_topics() const { return rows_.n_topics; }
  int64_t n_words() const { return rank_of_.size(); }
  const Rows& rows() const { return rows_; }
  Rank rank_of(int32_t word) const;                      // throws unless it is a word id
  int64_t room(Rank rank) const { return room_[rank]; }  // its frequency, less what was filled
  std::span<const int32_t> frequencies() const { return frequencies_; }  // by rank
  std::vector<int64_t>& totals() { return totals_; }
  const std::vector<int64_t>& totals() const { return totals_; }

  // Calls visit(topic, count) for each count above zero, in topic order.
  template <class Visit>
  void for_counts(Rank rank, Visit visit) const {
    if (rank >= rows_.n_dense) {
      for (uint32_t entry : std::span(list(rank), listed_[rank].length)) {
        visit(entry >> 16, entry & 0xFFFF);
      }
    } else if (const uint16_t* low = low_row(rank); rank < rows_.n_wide) {
      const uint16_t* high = high_row(rank);
      for_nonzero([=](size_t k) { return low[k] | uint32_t{high[k]} << 16; }, visit);
    } else {
      for_nonzero([=](size_t k) { return low[k]; }, visit);
    }
  }

 private:
  // A bit for each topic in use spares a branch that cannot be predicted.
  template <class Count, class Visit>
  void for_nonzero(Count count_of, Visit visit) const {
    constexpr uint64_t kBytesToBits = 0x0102040810204080;
    for (int first = 0; first < rows_.stride; first += 64) {
      uint64_t used = 0;
      for (int k = 0; k < std::min(64, rows_.stride - first); k += kLine) {
        std::array<uint8_t, kLine> flags;
        for (int i = 0; i < kLine; ++i) flags[i] = count_of(size_t(first + k) + i) != 0;
        const auto [lower, upper] = std::bit_cast<std::array<uint64_t, 2>>(flags);
        used |= (lower * kBytesToBits >> 56 | upper * kBytesToBits >> 56 << 8) << k;
      }
      for (; used; used &= used - 1) {
        const int k = first + std::countr_zero(used);
        visit(k, count_of(k));
      }
    }
  }

  uint32_t* list(Rank rank) const { return &cells_[size_t{listed_[rank].line} * kLine]; }
  uint16_t* low_row(Rank rank) const { return &low_[size_t{rank} * rows_.stride]; }
  uint16_t* high_row(Rank rank) const { return &high_[size_t{rank} * rows_.stride]; }
  void make_lists();
  void make_dense(Rank rank);
  void make_sparse(Rank rank);
  void enter(Rank rank, int topic, uint32_t count);
  void append(Rank rank, int topic, uint32_t count);

  std::vector<Rank> rank_of_;
  std::vector<int32_t> room_, frequencies_;
  std::vector<int64_t> totals_;
  Buffer<uint16_t> low_, high_;
  Buffer<uint32_t> cells_;
  Buffer<Listed> listed_;
  Rank most_dense_ = 0;
  Rows rows_{};
};

inline Rank Table::rank_of(int32_t word) const {
  if (uint32_t(word) >= rank_of_.size()) reject_word(word, rank_of_.size());
  return rank_of_[word];
}

}  // namespace brisklda
