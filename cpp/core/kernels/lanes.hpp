// The kernel for few topics. Documents take each step together, one in each vector lane.
//
//   p(z = k)  is proportional to  c[k] * (n_kw + eta_w)
//   c[k] = (n_dk + alpha_k) / (n_k + sum(eta))
//
// A token's weights are vectorised along its word's row, and the choice of a column across the
// lanes. It needs dense rows, and documents under 2^24 tokens, as it counts in floats.
#pragma once

#include "bursts.hpp"
#include "coefficients.hpp"

namespace brisklda {
namespace {

constexpr int kAhead = 2;  // steps between asking for a row and reading it

// kSize is the number of topics, rounded up to fill the columns.
template <int kSize>
class Lanes {
 public:
  Bursts tokens;

  void open(const Round& round, const Document* documents, int n_documents) {
    tokens.open(documents, n_documents);
    count_topics(round);
    open_topics(round);
    tokens.read(round, 0);
    take_out(0);
  }

  // Leaves each lane's weights, added down their columns. A lane keeps its moves only if its next
  // word is the same.
  BRISKLDA_INLINE void weigh(const Round& round, size_t i) {
    const uint32_t *cells = tokens.cells[step_of(i)], *ahead = tokens.cells[step_of(i + kAhead)];
    const uint32_t* table = round.rows.cells;
    const Ints words = load<Ints>(tokens.words[step_of(i)]);
    store(step_.etas, etas_of(round.weights, words));
    store(step_.repeats, load<Ints>(tokens.words[step_of(i + 1)]) == words);
    store(step_.present, tokens.lengths > int(i) ? 1.0f : Floats{});
    keep_in_memory(step_);
    for (int j = 0; j < kWidth; ++j) {
      Lane& lane = lanes_[j];
      const uint32_t *row = table + cells[j], *wanted = table + ahead[j];
      const Floats eta = splat<Floats>(step_.etas[j]);
      const Ints repeats = splat<Ints>(step_.repeats[j]);
      add_down_columns<kLaneColumns>(kSize, lane.sums, [&](size_t k) {
        if (k % kLine == 0) __builtin_prefetch(wanted + k);
        const Ints own_moves = load<Ints>(lane.own_moves + k);
        store(lane.own_moves + k, own_moves & repeats);
        return load<Floats>(lane.c + k) * (to_floats(load<Ints>(row + k) + own_moves) + eta);
      });
    }
  }

  BRISKLDA_INLINE void choose_columns(size_t i) {
    const auto sums_of = [&](int j) { return lanes_[j].sums + kSize - kLaneColumns; };
    draw_columns<kLaneColumns>(sums_of, load<Floats>(tokens.u_column[step_of(i)]),
                               load<Floats>(tokens.u_line[step_of(i)]), columns_);
  }

  BRISKLDA_INLINE void take_out(size_t i) {
    const uint32_t* old = tokens.old[step_of(i)];
#pragma GCC unroll 8
    for (int j = 0; j < kWidth; ++j) add(lanes_[j], old[j], -1, -1);
  }

  BRISKLDA_INLINE void put_back(size_t i) {
    uint32_t* drawn = tokens.drawn[step_of(i)];
    size_t topics[kWidth];
#pragma GCC unroll 8
    for (int j = 0; j < kWidth; ++j) {
      drawn[j] = topics[j] = find_in_short_column<kLaneColumns, kSize>(
          lanes_[j].sums, columns_.numbers[j], columns_.targets[j]);
    }
#pragma GCC unroll 8
    for (int j = 0; j < kWidth; ++j) add(lanes_[j], topics[j], step_.present[j], -step_.repeats[j]);
  }

  void close(const Round& round) const {
    for (int k = 0; k < kSize; k += kWidth) {
      Ints shift = load<Ints>(round.shift + k);
      for (const Lane& lane : lanes_) {
        shift += __builtin_convertvector(load<Floats>(lane.in_document + k), Ints);
      }
      store(round.shift + k, shift);
    }
  }

 private:
  static constexpr int kRoom = kIdle + kLine;

  struct alignas(64) Lane {
    float c[kRoom];
    int32_t own_moves[kRoom];  // what this document has added to the present word's frozen row
    float in_document[kRoom];  // n_dk
    float elsewhere[kRoom];    // n_k + sum(eta), less this document
    float sums[kSize];
  };

  static size_t step_of(size_t i) { return i % Bursts::kSteps; }

  // Into own_moves, which is free until the first step.
  void count_topics(const Round& round) {
    const Document* documents = tokens.documents;
    for (Lane& lane : lanes_) {
#pragma GCC unroll 32
      for (int k = 0; k < kSize; k += kWidth) store(lane.own_moves + k, Ints{});
    }
    if (round.placing || documents[0].whole) return;
    const int shortest = documents[kWidth - 1].length;
    for (int i = 0; i < shortest; ++i) {
#pragma GCC unroll 16
      for (int j = 0; j < kWidth; ++j) ++lanes_[j].own_moves[documents[j].topics[i]];
    }
    for (int j = 0; j < kWidth && documents[j].length > shortest; ++j) {
      const Topic* topics = documents[j].topics;
      for (int i = shortest, n = documents[j].length; i < n; ++i) ++lanes_[j].own_moves[topics[i]];
    }
  }

  void open_topics(const Round& round) {
    const Whole* whole = tokens.documents[0].whole;  // segments of one document share a slice
    for (int k = 0; k < kSize; k += kWidth) {
      const Floats alpha = load<Floats>(round.weights.alpha + k);
      Ints shift = load<Ints>(round.shift + k);
      for (Lane& lane : lanes_) {
        const Ints present = load<Ints>((whole ? whole->present : lane.own_moves) + k);
        const Floats n_dk = to_floats(present);
        const Floats elsewhere =
            denominators(round.weights, k, whole ? load<Ints>(whole->frozen + k) : present);
        store(lane.in_document + k, n_dk);
        store(lane.elsewhere + k, elsewhere);
        store(lane.c + k, (n_dk + alpha) / (elsewhere + n_dk));
        store(lane.own_moves + k, Ints{});
        shift -= present;
      }
      store(round.shift + k, shift);
      store(alpha_ + k, alpha);
    }
    alpha_[kIdle] = 1;
    for (Lane& lane : lanes_) {
      lane.in_document[kIdle] = lane.own_moves[kIdle] = 0;
      lane.elsewhere[kIdle] = 0x1p30f;
    }
  }

  BRISKLDA_INLINE void add(Lane& lane, size_t k, float to_document, int32_t to_word) {
    const float n_dk = lane.in_document[k] += to_document;
    lane.c[k] = (n_dk + alpha_[k]) / (lane.elsewhere[k] + n_dk);
    lane.own_moves[k] += to_word;
  }

  Lane lanes_[kWidth];
  float alpha_[kRoom];
  struct alignas(64) {
    float etas[kWidth];
    float present[kWidth];    // 1 where there is a token
    int32_t repeats[kWidth];  // -1 where the next token has the same word
  } step_;
  Columns columns_;
};

template <int kSize>
__attribute__((noinline)) void sample_in_step(const Round& round, const Document* documents,
                                              int n_documents, Moves& moves) {
  Lanes<kSize> lanes;
  lanes.open(round, documents, n_documents);
  const int longest = documents[0].length;
  for (int first = 0; first < longest; first += kBurst) {
    lanes.tokens.read(round, first + kBurst);
    for (int i = first, last = smaller(first + kBurst, longest); i < last; ++i) {
      lanes.weigh(round, i);
      lanes.choose_columns(i);
      lanes.take_out(i + 1);  // does not wait for the columns
      lanes.put_back(i);
    }
    lanes.tokens.write(first, moves);
  }
  lanes.close(round);
}

template <int kSize = kLaneColumns>
void sample_lanes(const Round& round, const Slice& slice, Moves& moves) {
  if constexpr (kSize < kMaxLaneTopics) {
    if (round.rows.n_topics > kSize) {
      return sample_lanes<kSize + kLaneColumns>(round, slice, moves);
    }
  }
  for (int first = 0; first < slice.size; first += kWidth) {
    const int n = smaller(kWidth, slice.size - first);
    sample_in_step<kSize>(round, slice.documents + first, n, moves);
  }
}

}  // namespace
}  // namespace brisklda
