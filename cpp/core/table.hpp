// The topic-word counts n_kw and their totals n_k. layout.hpp draws the rows.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "buffer.hpp"
#include "layout.hpp"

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
  // get dense rows.
  Table(int n_topics, std::span<const int64_t> frequencies, int64_t dense_from);

  static int64_t usual_dense_from(int n_topics);
  static double bytes_needed(int n_topics, std::span<const int64_t> frequencies,
                             int64_t dense_from);

  // Fills an empty table.
  void fill(const SparseCounts& counts);

  int n_topics() const { return rows_.n_topics; }
  int64_t n_words() const { return rank_of_.size(); }
  const Rows& rows() const { return rows_; }
  Rank rank_of(int32_t word) const;                         // throws unless it is a word id
  int64_t room(int32_t word) const { return room_[word]; }  // its frequency, less what was filled
  std::vector<int64_t>& totals() { return totals_; }
  const std::vector<int64_t>& totals() const { return totals_; }

  // Calls visit(topic, count) for each count above zero, in topic order.
  template <class Visit>
  void for_counts(Rank rank, Visit visit) const {
    const uint32_t* cells = row(rank);
    if (rank < rows_.n_dense) {
      // Listing the topics in use first spares a branch that cannot be predicted.
      constexpr int kBatch = kMaxLaneTopics;
      for (int first = 0; first < n_topics(); first += kBatch) {
        int used[kBatch], n_used = 0;
        for (int k = first, end = std::min(first + kBatch, n_topics()); k < end; ++k) {
          used[n_used] = k;
          n_used += cells[k] != 0;
        }
        for (int i = 0; i < n_used; ++i) visit(used[i], cells[used[i]]);
      }
    } else {
      for (uint32_t slot = 0; slot < sparse_[rank].length; ++slot) {
        visit(cells[slot] >> 16, cells[slot] & 0xFFFF);
      }
    }
  }

 private:
  uint32_t* row(Rank rank) const {
    return cells_.data() + (rank < rows_.n_dense ? size_t{rank} * rows_.stride
                                                 : size_t{sparse_[rank].line} * kLine);
  }
  [[noreturn]] void reject_word(int32_t word) const;

  std::vector<Rank> rank_of_;
  std::vector<int32_t> room_;
  std::vector<int64_t> totals_;
  Buffer<uint32_t> cells_;
  Buffer<SparseRow> sparse_;
  Rows rows_{};
};

inline Rank Table::rank_of(int32_t word) const {
  if (uint32_t(word) >= rank_of_.size()) reject_word(word);
  return rank_of_[word];
}

}  // namespace brisklda
