// Applying a round's moves to the table. Moves name slots of the frozen rows, so every count is
// changed first, and only then do sparse rows lose their empty entries and gain new ones.
#pragma once

#include "../kernels.hpp"
#include "entries.hpp"

namespace brisklda {
namespace {

constexpr int kMergeBatch = 128;

// The words that one merger takes: those of its part, among the ranks from `first` to before `end`.
struct Portion {
  int part, n_parts;
  Rank first, end;

  BRISKLDA_INLINE bool is_all() const { return n_parts == 1 && first == 0 && end == kNewEntry; }

  // Eight neighbouring ranks share cache lines, so they share a part.
  template <class U>
  BRISKLDA_INLINE auto has(U words) const {
    const U ranks = words & ~kNewEntry;
    const U parts = (((ranks >> 3) * 0x9E3779B9u) >> 16) * uint32_t(n_parts) >> 16;
    return (parts == uint32_t(part)) & (ranks - first < end - first);
  }
};

BRISKLDA_INLINE void select_portion(const Moves& all, const Portion portion, Moves& mine) {
  mine.size = 0;
  int i = 0;
  for (; i + kWidth <= all.size; i += kWidth) {
    const Bits words = load<Bits>(all.words + i);
    append(mine, words, load<Bits>(all.slots + i), lane_bits(portion.has(words)));
  }
  for (; i < all.size; ++i) {
    mine.words[mine.size] = all.words[i];
    mine.slots[mine.size] = all.slots[i];
    mine.size += portion.has(all.words[i]);
  }
}

// Some moves of one part. Their cells are asked for a batch before they are written, as they may
// be in another core's cache.
struct Batch {
  Moves moves;
  uint32_t words[kMergeBatch + kLine], slots[kMergeBatch + kLine];  // room for a selection
  uint32_t* rows[kMergeBatch];                                      // of lists
};

template <bool kPlacing>
class GridMerger {
 public:
  explicit GridMerger(const Rows& rows) : low_(rows.low), high_(rows.high), stride_(rows.stride) {}

  BRISKLDA_INLINE void find(const Moves& moves, size_t i, uint32_t*&) const {
    const uint16_t* row = low_ + moves.words[i] * stride_;
    if (!kPlacing) __builtin_prefetch(row + (moves.slots[i] & 0xFFFF), 1);
    __builtin_prefetch(row + (moves.slots[i] >> 16), 1);
  }

  // Only a wide word's count can pass a multiple of 65,536.
  BRISKLDA_INLINE void count(const Moves& moves, size_t i, uint32_t*) const {
    const size_t row = moves.words[i] * stride_;
    const size_t from = row + (moves.slots[i] & 0xFFFF), to = row + (moves.slots[i] >> 16);
    if (!kPlacing && __builtin_expect(low_[from]-- == 0, 0)) --high_[from];
    if (__builtin_expect(++low_[to] == 0, 0)) ++high_[to];
  }

 private:
  uint16_t *const low_, *const high_;
  const size_t stride_;
};

template <bool kPlacing>
class ListMerger {
 public:
  ListMerger(const Rows& rows, uint32_t* spare, int64_t n_moves)
      : rows_(rows), emptied_(spare), fresh_(spare + n_moves + 1) {}

  BRISKLDA_INLINE void find(const Moves& moves, size_t i, uint32_t*& row) const {
    const uint32_t word = moves.words[i], slots = moves.slots[i];
    row = list_of(rows_, word & ~kNewEntry);
    const uint32_t to = slots >> 16 & (word / kNewEntry - 1);
    __builtin_prefetch(row + (kPlacing ? to : slots & 0xFFFF), 1);
    __builtin_prefetch(row + to, 1);
  }

  BRISKLDA_INLINE void count(const Moves& moves, size_t i, uint32_t* row) {
    const uint32_t is_new = moves.words[i] / kNewEntry, word = moves.words[i] & ~kNewEntry;
    const uint32_t from = moves.slots[i] & 0xFFFF, to = moves.slots[i] >> 16;
    row[to & (is_new - 1)] += 1 - is_new;
    fresh_[2 * n_fresh_] = word;
    fresh_[2 * n_fresh_ + 1] = to;
    n_fresh_ += is_new;
    if (!kPlacing) {
      emptied_[n_emptied_] = word;
      n_emptied_ += uint16_t(--row[from]) == 0;
    }
  }

  void reshape_rows() const {
    constexpr int kAhead = 32;
    for (int64_t i = 0; i < n_emptied_; ++i) {
      claim(emptied_[smaller(i + kAhead, n_emptied_ - 1)]);
      drop_empty_entries(emptied_[i]);
    }
    for (int64_t i = 0; i < n_fresh_; ++i) {
      claim(fresh_[2 * smaller(i + kAhead, n_fresh_ - 1)]);
      add_entry(fresh_[2 * i], fresh_[2 * i + 1]);
    }
  }

 private:
  BRISKLDA_INLINE void claim(Rank word) const {
    __builtin_prefetch(rows_.listed + word, 1);
    __builtin_prefetch(list_of(rows_, word), 1);
    __builtin_prefetch(list_of(rows_, word) + rows_.listed[word].length, 1);
  }

  BRISKLDA_INLINE void drop_empty_entries(Rank word) const {
    uint32_t* row = list_of(rows_, word);
    const int length = rows_.listed[word].length;
    const Bits padding = splat<Bits>(uint32_t(rows_.n_topics) << 16);
    int kept = 0;
    for (int slot = 0; slot < length; slot += kWidth) {
      const Bits entries = load<Bits>(row + slot);
      const uint32_t used = equal_bits((Ints)(entries & 0xFFFF), Ints{}) ^ ((1u << kWidth) - 1);
      const int n_used = __builtin_popcount(used);
      store(row + slot, padding);
      store(row + kept, lane_numbers() < n_used ? selected(entries, used) : padding);
      kept += n_used;
    }
    rows_.listed[word].length = kept;
  }

  // Inserts in topic order, or counts up where an earlier move of this round already did.
  BRISKLDA_INLINE void add_entry(Rank word, uint32_t topic) const {
    uint32_t* row = list_of(rows_, word);
    const int length = rows_.listed[word].length;
    if (const int slot = find_topic(row, length, topic); slot >= 0) {
      ++row[slot];
      return;
    }
    const Bits entry = splat<Bits>(topic << 16 | 1);
    Bits before{};
    for (int slot = 0; slot <= length; slot += kWidth) {
      const Bits entries = load<Bits>(row + slot), shifted = shift_in(before, entries);
      store(row + slot, smaller(entries, shifted > entry ? shifted : entry));
      before = entries;
    }
    rows_.listed[word].length = length + 1;
  }

  const Rows rows_;
  uint32_t* const emptied_;  // words
  uint32_t* const fresh_;    // pairs of word and topic
  int64_t n_emptied_ = 0, n_fresh_ = 0;
};

// The two take turns move by move, so that counting fills the wait for the cells.
template <class Merger>
BRISKLDA_INLINE void find_and_count(Merger& merger, Batch& next, const Batch& waiting) {
  const Moves to_find = next.moves, to_count = waiting.moves;
  const auto find = [&](size_t i) { merger.find(to_find, i, next.rows[i]); };
  const auto count = [&](size_t i) { merger.count(to_count, i, waiting.rows[i]); };
  int64_t i = 0;
  for (; i < smaller(to_find.size, to_count.size); ++i) find(i), count(i);
  for (; i < to_find.size; ++i) find(i);
  for (; i < to_count.size; ++i) count(i);
}

template <class Merger>
BRISKLDA_INLINE void count_moves(Merger& merger, const Moves* logs, size_t n_logs,
                                 const Portion portion) {
  Batch batches[2], *waiting = batches, *next = batches + 1;
  waiting->moves.size = 0;
  for (const Moves* log = logs; log < logs + n_logs; ++log) {
    for (int64_t first = 0; first < log->size; first += kMergeBatch) {
      const Moves all{log->words + first, log->slots + first,
                      smaller<int64_t>(kMergeBatch, log->size - first)};
      next->moves = portion.is_all() ? all : Moves{next->words, next->slots, 0};
      if (!portion.is_all()) select_portion(all, portion, next->moves);
      find_and_count(merger, *next, *waiting);
      waiting = next;
      next = batches + (waiting == batches);
    }
  }
  next->moves.size = 0;
  find_and_count(merger, *next, *waiting);
}

template <bool kPlacing>
void merge_logs(const Rows& rows, const Moves* logs, size_t n_logs, int part, int n_parts,
                uint32_t* spare) {
  if (rows.n_dense > 0) {
    GridMerger<kPlacing> merger(rows);
    count_moves(merger, logs, n_logs, {part, n_parts, 0, rows.listed ? rows.n_dense : kNewEntry});
  }
  if (!rows.listed) return;
  int64_t n_moves = 0;
  for (size_t i = 0; i < n_logs; ++i) n_moves += logs[i].size;
  ListMerger<kPlacing> merger(rows, spare, n_moves);
  count_moves(merger, logs, n_logs, {part, n_parts, rows.n_dense, kNewEntry});
  merger.reshape_rows();
}

void merge(const Rows& rows, const Moves* logs, size_t n_logs, int part, int n_parts, bool placing,
           uint32_t* spare) {
  (placing ? merge_logs<true> : merge_logs<false>)(rows, logs, n_logs, part, n_parts, spare);
}

}  // namespace
}  // namespace brisklda
