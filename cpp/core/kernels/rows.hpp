// The kernel for any number of topics: a token's weights are c[k] * (n_kw + eta_w), vectorised
// along its word's row. A sparse row leaves eta out; that part, eta_w * sum(c), is a second bucket
// which is seldom drawn (Yao, Mimno and McCallum 2009).
//
// One draw is a long chain of dependent steps, so several documents take each step in turn.
#pragma once

#include "bursts.hpp"
#include "cursor.hpp"

namespace brisklda {
namespace {

template <int kGroups, bool kManyBlocks>
class RowSampler {
  using Cursor = brisklda::Cursor<kManyBlocks>;

 public:
  static size_t scratch_bytes(int n_topics) {
    return padded(n_topics) * sizeof(float) +
           kCursors * (sizeof(Cursor) + Cursor::bytes_beside(n_topics));
  }

  RowSampler(const Round& round, const Document* documents, int n_documents, char* scratch)
      : round_(round),
        sums_(reinterpret_cast<float*>(scratch)),
        cursors_(reinterpret_cast<Cursor*>(sums_ + padded(round.rows.n_topics))),
        n_documents_(n_documents),
        tokens_(documents, n_documents, kNoTopic) {
    char* room = reinterpret_cast<char*>(cursors_ + kCursors);
    for (int j = 0; j < n_documents; ++j, room += Cursor::bytes_beside(round.rows.n_topics)) {
      cursors_[j].open(round, documents[j], room);
    }
    tokens_.read(round, 0);
    store(lengths_, splat<Ints>(int(kFewSlots)));  // earlier documents left weights
    find_rows(0, kCursors);
    find_rows(1, kCursors);
  }

  __attribute__((noinline)) void sample(Moves& moves) {
    size_t n = n_documents_;
    tokens_.run(
        round_,
        [&](size_t i) __attribute__((always_inline)) {
          while (tokens_.documents[n - 1].length <= int(i)) --n;
          if (n == 1) return step<kFewSlots>(i, 1);  // without its loops, a lone document is faster
          if constexpr (kParts > 1) {
            if (rows_fit(32, i, n)) return step<32>(i, n);
            if (rows_fit(64, i, n)) return step<64>(i, n);
          }
          step<kFewSlots>(i, n);
        },
        [&](size_t i, Bits words, Bits, Bits topics) __attribute__((always_inline)) {
          const Slots& slots = slots_at(i);
          const Ints is_new = load<Ints>(slots.drawn) >= load<Ints>(slots.frozen_lengths);
          const Bits to = is_new ? topics : load<Bits>(slots.drawn);
          return Move{words | ((Bits)is_new & kNewEntry), load<Bits>(slots.old) | to << 16};
        },
        moves);
    for (int j = 0; j < n_documents_; ++j) cursors_[j].c.close(round_, tokens_.documents[j]);
  }

 private:
  struct alignas(64) Slots {
    uint32_t old[kWidth], drawn[kWidth], frozen_lengths[kWidth];
    const uint32_t* rows[kCursors];
  };
  BRISKLDA_INLINE Slots& slots_at(size_t i) { return slots_[i % (2 * kBurst)]; }

  // Words grow rarer along every document, so the rows of a step are mostly short together. Those
  // of the step before count too, as their weights have to be cleared.
  BRISKLDA_INLINE bool rows_fit(int n_slots, size_t i, size_t n) {
    const Ints before = load<Ints>(lengths_), now = load<Ints>(slots_at(i).frozen_lengths);
    return !(lane_bits((before > n_slots) | (now > n_slots)) & ((1u << n) - 1));
  }

  // The first n documents have a token at place i. Their rows fit kSlots, unless that is kFewSlots.
  template <size_t kSlots>
  BRISKLDA_INLINE void step(size_t i, size_t n) {
    const Bits bits = tokens_.bits(i, 0);
    store(u_columns_, to_uniforms(bits));
    store(u_lines_, to_uniforms(tokens_.bits(i, 1)));
    const uint32_t checked = lane_bits(is_checked(bits)), dense = read_rows<kSlots>(i, n);
    if (!round_.placing) take_out<kSlots>(i, n, dense);
    const uint32_t smoothed =
        round_.overrelaxed ? propose_all<kSlots>(i, n, true) : propose_all<kSlots>(i, n, false);
    n == 1 ? find_rows(i + 2, 1) : find_rows(i + 2, kCursors);
    uint32_t* drawn = slots_at(i).drawn;
    for_lanes(smoothed | (checked & ((1u << n) - 1)),
              [&](size_t j) { drawn[j] = settle(j, i, drawn[j]); });
    put_back(i, n);
  }

  template <size_t kSlots>
  BRISKLDA_INLINE void take_out(size_t i, size_t n, uint32_t dense) {
    const float* alpha = round_.weights.alpha;
    const uint32_t* topics = tokens_.at(i).old;
    uint32_t* slots = slots_at(i).old;
    Cursor* at = cursors_;
    for (size_t j = 0; j < n; ++j, ++at) {
      const size_t topic = topics[j],
                   slot = dense >> j & 1 ? topic : at->template find<kSlots>(topic, lengths_[j]);
      slots[j] = slot;
      at->add(alpha, topic, slot, -1, row_etas_[j]);
    }
  }

  // Returns the lanes that drew the second bucket.
  template <size_t kSlots>
  BRISKLDA_INLINE uint32_t propose_all(size_t i, size_t n, bool overrelaxed) {
    Slots& slots = slots_at(i);
    const Cursor* at = cursors_;
    uint32_t smoothed = 0;
    for (size_t j = 0; j < n; ++j, ++at) {
      const int old_column = overrelaxed ? at->column_of(slots.old[j]) : kPlain;
      slots.drawn[j] = propose<kSlots>(*at, j, u_columns_[j], u_lines_[j], old_column);
      smoothed |= slots.drawn[j] >> 31 << j;
    }
    return smoothed;
  }

  BRISKLDA_INLINE void put_back(size_t i, size_t n) {
    const float* alpha = round_.weights.alpha;
    const uint32_t* slots = slots_at(i).drawn;
    uint32_t* topics = tokens_.at(i).drawn;
    Cursor* at = cursors_;
    for (size_t j = 0; j < n; ++j, ++at) {
      const size_t slot = slots[j], topic = topics[j] = at->topics[slot];
      at->add(alpha, topic, slot, +1, row_etas_[j]);
    }
  }

  BRISKLDA_INLINE void find_rows(size_t i, size_t n) {
    const Rows& rows = round_.rows;
    const Rank *words = tokens_.at(i).words, *next_words = tokens_.at(i + 1).words;
    Slots& slots = slots_at(i);
    if (!rows.listed) return store(slots.frozen_lengths, splat<Ints>(rows.n_topics));
#pragma GCC unroll 16
    for (size_t j = 0; j < n; ++j) {
      const uint32_t* row = slots.rows[j] = list_of(rows, words[j]);
      const size_t length = slots.frozen_lengths[j] = rows.listed[words[j]].length;
      __builtin_prefetch(row);
      __builtin_prefetch(row + length / 2);
      __builtin_prefetch(row + (length | kLine));
      __builtin_prefetch(rows.listed + next_words[j]);
    }
  }

  // Gives the cursors whose word has changed its row. Returns the lanes with a dense one.
  template <size_t kSlots>
  BRISKLDA_INLINE uint32_t read_rows(size_t i, size_t n) {
    const Bursts::Step& tokens = tokens_.at(i);
    const Slots& slots = slots_at(i);
    const Ints words = load<Ints>(tokens.words), is_dense = words < int(round_.rows.n_dense);
    const Floats etas = etas_of(round_.weights, words);
    store(row_etas_, is_dense ? etas : 0);
    store(bucket_etas_, is_dense ? 0 : etas);
    store(lengths_, in_lanes(tokens.fresh, load<Ints>(slots.frozen_lengths), load<Ints>(lengths_)));
    const uint32_t fresh = tokens.fresh & ((1u << n) - 1), dense = lane_bits(is_dense);
    for_lanes(fresh & dense, [&](size_t j) {
      cursors_[j].read_dense(round_.rows, tokens.words[j], row_etas_[j]);
    });
    uint32_t sparse = fresh & ~dense;
    if constexpr (kHasWindows<kGroups>) sparse ^= read_long_rows(slots, slots_at(i + 1), sparse);
    read_sparse_rows<kSlots>(slots, slots_at(i + 1), sparse);
    return dense;
  }

  // The next word is a little rarer, so its row is about as long as the one being read.
  BRISKLDA_INLINE static void prefetch_piece(const uint32_t* from) {
    for (size_t slot = 0; slot < kPiece; slot += kLine) __builtin_prefetch(from + slot);
  }

  // Returns those of the lanes that it has read.
  BRISKLDA_INLINE uint32_t read_long_rows(const Slots& slots, const Slots& next, uint32_t lanes) {
    const int n_topics = round_.rows.n_topics;
    const Ints lengths = load<Ints>(slots.frozen_lengths);
    lanes &= lane_bits((lengths > n_topics / 8) & (lengths > int(kFewSlots)));
    for_lanes(lanes, [&](size_t j) __attribute__((always_inline)) {
      const uint32_t *row = slots.rows[j], *next_row = next.rows[j];
      for (size_t first = 0, length = slots.frozen_lengths[j]; first < length; first += kPiece) {
        prefetch_piece(next_row + first);
        cursors_[j].template read_in_window<kGroups>(row, first, length, n_topics);
      }
    });
    return lanes;
  }

  // The later pieces of all the rows share a loop, as no predictor can learn where each row ends.
  template <size_t kSlots>
  BRISKLDA_INLINE void read_sparse_rows(const Slots& slots, const Slots& next, uint32_t lanes) {
    Cursor* const cursors = cursors_;
    const auto read = [&](size_t j, size_t first) __attribute__((always_inline)) {
      cursors[j].template read_piece<kGroups>(slots.rows[j], first, slots.frozen_lengths[j]);
    };
    for_lanes(lanes, [&](size_t j) __attribute__((always_inline)) {
      for (size_t slot = kPiece; slot < kSlots; slot += kWidth)
        store(cursors[j].weights + slot, Floats{});
      read(j, 0);
    });
    const Ints lengths = load<Ints>(slots.frozen_lengths);
    const auto reaching = [&](size_t slot) { return lanes & lane_bits(lengths > int(slot)); };
    constexpr int kAtOnce = 32 / kCursors;
    for (size_t first = kPiece; reaching(first); first += kAtOnce * kPiece) {
      uint32_t pieces = 0;
#pragma GCC unroll 8
      for (int piece = 0; piece < kAtOnce; ++piece)
        pieces |= reaching(first + piece * kPiece) << piece * kCursors;
      for_lanes(pieces, [&](size_t bit) __attribute__((always_inline)) {
        const size_t j = bit % kCursors, slot = first + bit / kCursors * kPiece;
        prefetch_piece(next.rows[j] + slot - kLine);
        read(j, slot);
      });
    }
  }

  // A slot by the rounded coefficients, or -1 for the second bucket.
  template <size_t kSlots>
  BRISKLDA_INLINE int propose(const Cursor& at, size_t j, float u_column, float u_line,
                              int old_column) const {
    const float rest = bucket_etas_[j] * float(at.c.mass);
    const size_t n = lengths_[j];
    const auto weight_at = [from = +at.weights](size_t slot) { return load<Floats>(from + slot); };
    if (kSlots == kFewSlots && __builtin_expect(n > kFewSlots, 0)) {
      const Line columns = add_down_columns(n, sums_, weight_at);
      return draw_from(columns, sums_, n, u_column, u_line, old_column, rest).index;
    }
    alignas(64) float sums[kSlots];
    const Line columns = add_down_columns(kSlots, sums, weight_at);
    return draw_from(columns, sums, kSlots, u_column, u_line, old_column, rest).index;
  }

  // Rounding adds under 1 / kShortSteps to a coefficient, so only that share of proposals can be
  // rejected. The bits that a uniform leaves over say which.
  template <class U>
  static BRISKLDA_INLINE auto is_checked(U bits) {
    return bits % kShortSteps == 0;
  }

  // The rare end of a draw, given the slot proposed or -1 for the second bucket. A proposal comes
  // from the rounded coefficients, and is accepted with probability exact / rounded.
  __attribute__((noinline)) uint32_t settle(size_t j, size_t i, int slot) {
    Cursor& at = cursors_[j];
    const uint64_t key = tokens_.documents[j].key;
    for (uint32_t draw = 0;; draw += 6) {
      const auto next = [&](int number) { return uniform(key, i, draw + number); };
      if (draw > 0) slot = propose<kFewSlots>(at, j, next(0), next(1), kPlain);
      const int topic = slot < 0
                            ? draw_smoothed(at, next(1), next(2), next(5),
                                            kManyBlocks ? next(3) * double{float(at.c.mass)} : 0)
                            : at.topics[slot];
      if (is_checked(random_bits<uint32_t>(key, key >> 32, i, draw))) {
        const double u = 1 - next(4) / double{kShortSteps};
        if (u * to_float(at.c.bounds[topic]) > at.c.exact(round_.weights.alpha, topic)) continue;
      }
      return slot < 0 ? at.slot_of(topic, lengths_[j]) : slot;
    }
  }

  // The second bucket: a topic in proportion to c[k] alone. It is drawn by block, then by a set of
  // four topics that are cheap to add up, then within that set.
  BRISKLDA_INLINE int draw_smoothed(const Cursor& at, float u_line, float u_column, float u_set,
                                    double target) const {
    const int n_topics = round_.rows.n_topics;
    int first = 0;
    for (; kManyBlocks && first + kBlockTopics < n_topics; first += kBlockTopics) {
      if ((target -= at.c.block_masses[first / kBlockTopics]) < 0) break;
    }
    alignas(64) float sums[kBlockTopics / 4];
    const int n_sets = (smaller(kBlockTopics, n_topics - first) + kGroup - 1) / kGroup * kLine;
    const auto set_at = [&](size_t i) {
      return +at.c.bounds + first + 2 * (i + i / kLine * kLine);
    };
    const Line columns = add_down_columns(n_sets, sums, [&](size_t i) {
      const Pair a = unpack_shorts(load<Packed>(set_at(i)));
      const Pair b = unpack_shorts(load<Packed>(set_at(i) + 2 * kLine));
      return (a.first + a.second) + (b.first + b.second);
    });
    const Short* c = set_at(draw_from(columns, sums, n_sets, u_column, u_line).index);
    const float near = to_float(c[0]) + to_float(c[1]);
    const float far = to_float(c[2 * kLine]) + to_float(c[2 * kLine + 1]);
    const float within = u_set * (near + far);
    const bool is_far = within >= near;
    c += is_far * 2 * kLine;
    return c - +at.c.bounds + ((within - is_far * near >= to_float(c[0])) & (c[1] != 0));
  }

  const Round round_;
  float* const sums_;  // down the columns of a long row
  Cursor* const cursors_;
  const int n_documents_;
  Bursts tokens_;
  Slots slots_[2 * kBurst] = {};
  alignas(64) uint32_t lengths_[kWidth];
  alignas(64) float row_etas_[kWidth], bucket_etas_[kWidth], u_columns_[kWidth], u_lines_[kWidth];
};

size_t row_scratch_bytes(int n_topics) {
  return n_topics > kBlockTopics ? RowSampler<0, true>::scratch_bytes(n_topics)
                                 : RowSampler<0, false>::scratch_bytes(n_topics);
}

void sample_rows(const Round& round, const Slice& slice, char* scratch, Moves& moves) {
  const int n_topics = round.rows.n_topics;
  for (int first = 0; first < slice.size; first += kCursors) {
    const int n = smaller(kCursors, slice.size - first);
    with_groups_for(n_topics, [&]<int kGroups>() {
      constexpr bool kManyBlocks = kGroups * kGroup > kBlockTopics;
      if (kGroups == 0 && n_topics > kBlockTopics) {
        RowSampler<0, true>(round, slice.documents + first, n, scratch).sample(moves);
      } else {
        RowSampler<kGroups, kManyBlocks>(round, slice.documents + first, n, scratch).sample(moves);
      }
    });
  }
}

}  // namespace
}  // namespace brisklda
