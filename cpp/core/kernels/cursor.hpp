// A document as the row kernel samples it: its coefficients, and a copy of its present word's row
// with the document's own moves in it.
#pragma once

#include "coefficients.hpp"
#include "draw.hpp"
#include "entries.hpp"

namespace brisklda {
namespace {

constexpr int kCursors = kWidth < 8 ? kWidth : 8;  // more would not fit the first-level cache

// A sparse row is read in pieces of two vectors, or of a line if that is more.
constexpr size_t kPiece = 2 * kWidth > kLine ? 2 * kWidth : kLine;

// Where a word has over an eighth of the topics, a piece's topics nearly always lie in a window of
// so many groups. That helps where look-ups permute through at least twice as many.
constexpr int kWindowGroups = 6;
template <int kGroups>
constexpr bool kHasWindows = kWidth == kLine && (kGroups == 0 || kGroups >= 2 * kWindowGroups);

template <bool kManyBlocks>
struct alignas(64) Cursor {
  // By slot. Past the row's last line they hold what earlier rows left.
  ByTopic<Topic, kManyBlocks> topics;
  ByTopic<float, kManyBlocks> n_kw;
  ByTopic<float, kManyBlocks> weights;  // c[k] * (n_kw + eta)

  Coefficients<kManyBlocks> c;
  uint64_t stamp;
  char spacing[kManyBlocks ? 1 : 4 * 64];  // keeps the cursors' slots in different cache sets

  static size_t bytes_beside(int n_topics) {
    return kManyBlocks * (3 * sizeof(uint16_t) + 4 * sizeof(float)) * padded(n_topics);
  }

  void open(const Round& round, const Document& document, char* room) {
    if (stamp != round.stamp) {
      const auto place = [&](auto&... arrays) {
        (arrays.take_room(room, round.rows.n_topics), ...);
      };
      place(topics, n_kw, weights, c.bounds, c.elsewhere, c.counts, c.opened);
      c.reset(round);
      stamp = round.stamp;
    }
    c.open(round, document);
  }

  // Reads the piece of a sparse row that starts at slot `first`.
  template <int kGroups>
  BRISKLDA_INLINE void read_piece(const uint32_t* row, size_t first, size_t length,
                                  Topic base = 0) {
    static constexpr uint32_t kNoEntries[kLine] = {};
#pragma GCC unroll 2
    for (size_t p = 0; p < kPiece; p += 2 * kWidth) {
      const size_t slot = first + p;
      const uint32_t* second = row + slot + kWidth;
      if (kWidth == kLine) second = either(slot + kLine < length, second, +kNoEntries);
      const Bits a = load<Bits>(row + slot), b = load<Bits>(second);
      const Pair found = look_up_shorts<kGroups>(c.bounds, row + slot, second, base);
      const Pair counts{to_floats(a & 0xFFFF), to_floats(b & 0xFFFF)};
      store_topics(topics + slot, a, b);
      store(n_kw + slot, counts.first);
      store(n_kw + slot + kWidth, counts.second);
      store(weights + slot, found.first * counts.first);
      store(weights + slot + kWidth, found.second * counts.second);
    }
  }

  template <int kGroups>
  BRISKLDA_INLINE void read_in_window(const uint32_t* row, size_t first, size_t length,
                                      uint32_t n_topics) {
    constexpr uint32_t kWindow = kWindowGroups * kGroup, kAligned = 64 / sizeof(Short);
    const uint32_t lowest = row[first] >> 16,
                   highest = row[smaller(first + kPiece, length) - 1] >> 16;
    const uint32_t base = smaller(lowest, n_topics + kAligned - kWindow) / kAligned * kAligned;
    __builtin_expect(highest - base < kWindow, 1)
        ? read_piece<kWindowGroups>(row, first, length, base)
        : read_piece<kGroups>(row, first, length);
  }

  BRISKLDA_INLINE void read_dense(const Rows& rows, Rank word, float eta) {
    read_grid_row(rows, word, [this, eta](size_t k, Ints counts) {
      store_halves(topics + k, (Bits)lane_numbers() + uint32_t(k));
      store(n_kw + k, to_floats(counts));
      store(weights + k, load_shorts(c.bounds + k) * (to_floats(counts) + eta));
    });
  }

  // The slot that holds a topic, or a number from `length` on if the row has none.
  template <size_t kSlots = kFewSlots>
  BRISKLDA_INLINE size_t find(Topic topic, const uint32_t& length) const {
    if constexpr (kSlots < kFewSlots) return first_match<kSlots>(topics, topic);
    for (size_t first = 0;; first += kFewSlots) {
      const size_t slot = first_match<kFewSlots>(topics + first, topic);
      if (__builtin_expect(slot < kFewSlots, 1) || first + kFewSlots >= length) return first + slot;
    }
  }

  // The topic's slot in a sparse row, which grows at its end if need be.
  size_t slot_of(Topic topic, uint32_t& length) {
    if (const size_t slot = find(topic, length); slot < length) return slot;
    if (length % kLine == 0) store_line(weights + length, Line{});
    topics[length] = topic;
    n_kw[length] = 0;
    return length++;
  }

  // The column of a topic that has been taken out. Without weight, it is in the second bucket.
  BRISKLDA_INLINE int column_of(size_t slot) const {
    return either<int>(weights[slot] > 0, slot % kLine, kLine);
  }

  // Moves a token in (+1) or out (-1).
  BRISKLDA_INLINE void add(const float* alpha, size_t topic, size_t slot, int change, float eta) {
    const float bound = c.add(alpha, topic, change);
    weights[slot] = bound * ((n_kw[slot] += change) + eta);
  }
};

}  // namespace
}  // namespace brisklda
