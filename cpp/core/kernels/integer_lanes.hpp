// The lane kernel for hundreds of topics. It scales c and the word's row to 15 bits and rounds them
// down, so one instruction makes many products, and their sums can be kept exactly as tokens move.
// A row is added up only when the word changes.
//
// Line l of 16 topics belongs to block l % 8. One random number picks a block, then one of the 8
// columns of pairs in its lines, then the topic. What the rounding left out has a known bound, and
// a draw that falls there is settled in floats. So the draws are exact.
#pragma once

#include <initializer_list>

#include "integers.hpp"
#include "lanes.hpp"

namespace brisklda {
namespace {

constexpr int kLayer = kEight * kLine;  // topics: a line of each block
constexpr int kMaxUnrolledTopics = 4 * kLayer;

// The first levels of several draws, one in each lane.
struct Choice {
  Bits numbers, targets;  // which of eight weights, and how far into it
};

// weights_of(lane) is a lane's eight weights, and target_in(their running sums) says where the
// draws fall.
template <class Address, class Target>
BRISKLDA_INLINE Choice choose_among_eight(Address weights_of, Target target_in) {
  Ints running[kEight];
#pragma GCC unroll 2
  for (int first = 0; first < kEight; first += 4) {
    Ints four[4];
    load_across([&](int lane) { return weights_of(lane) + first; }, four);
    running[first] = four[0];
    running[first + 1] = four[0] + four[1];
    running[first + 2] = running[first + 1] + four[2];
    running[first + 3] = running[first + 1] + (four[2] + four[3]);
  }
  for (int j = 4; j < kEight; ++j) running[j] += running[3];
  const Ints target = target_in(running);
  Choice choice{splat<Bits>(kEight - 1u), (Bits)target};
#pragma GCC unroll 8
  for (int j = 0; j < kEight - 1; ++j) {
    choice.numbers += (Bits)(running[j] > target);
    choice.targets = smaller(choice.targets, (Bits)(target - running[j]));
  }
  return choice;
}

// kSize is the number of topics, rounded up to whole layers, or any more if they are many.
template <int kSize>
class IntegerLanes : public Lanes<kSize> {
  // Then loops have no fixed length. Asking for every lane's next row would also crowd the
  // first-level cache, so each is asked for only while the one before it is added up.
  static constexpr bool kMany = kSize > kMaxUnrolledTopics;
  using Base = Lanes<kSize>;

 public:
  IntegerLanes(const Round& round, const Document* documents, int n_documents)
      : Base(round, documents, n_documents, round.rows.stride) {
    for (int j = 0; j < kWidth; ++j) {
      Lane& lane = lanes_[j];
      for (uint16_t* array : {lane.c, lane.row, lane.low_bits}) {
        for (size_t k = size_; k < layers() * kLayer; k += kWidth) store(array + k, Halves{});
        array[kSize] = 0;
      }
      for (int pair = 0; pair < kEight; ++pair) lane.sums[pair] = 0;
      scale_document(j);
    }
    take_out(0);
    if (overflowed_) scale_again();
  }

  BRISKLDA_INLINE void step(size_t i) {
    const uint32_t unsettled = choose_blocks(i);
    choose_columns(i);
    find_topics(i);
    for_lanes(unsettled, [&](size_t j) { tokens_.at(i).drawn[j] = settle(j, i); });
    store(step_.present, tokens_.present(i) ? 1.0f : Floats{});
    store(step_.carried, load<Ints>(units_) & tokens_.repeats(i + 1));
    keep_in_memory(step_);
    take_out(i + 1);
    put_back(i);
    if (__builtin_expect(overflowed_, 0)) scale_again();
  }

 private:
  using Base::round_;
  using Base::size_;
  using Base::tokens_;

  struct alignas(64) Lane {
    alignas(64) uint16_t c[Base::kRoom];           // scaled, and zero past the topics
    alignas(64) uint16_t row[Base::kRoom];         // scaled
    uint32_t blocks[kEight];                       // the sums of c * row
    uint32_t sums[(kSize / kLayer + 1) * kEight];  // down the chosen block's columns, from 0
    float scale;                                   // of c
    uint16_t low_bits[Base::kRoom];                // what shifting a heavy word's counts dropped
  };

  BRISKLDA_INLINE size_t layers() const { return ((kMany ? size_ : kSize) + kLayer - 1) / kLayer; }

  // Returns the lanes whose draws fall in what the rounding left out.
  BRISKLDA_INLINE uint32_t choose_blocks(size_t i) {
    Ints unsettled;
    const auto target_in = [&](const Ints(&running)[kEight]) {
      const Ints sum = running[kEight - 1];
      const Ints row_loss = truncated(to_floats(load<Ints>(masses_)) * load<Floats>(slacks_));
      const Ints total = sum + row_loss + (kMaxScaled + 8);  // c loses under 1, and floats err
      const auto part_by = [&](int draw) {
        return [this, i, draw](Ints weight) {
          return (Ints)high_products(tokens_.bits(i, draw), (Bits)weight);
        };
      };
      const Ints target = part_by(0)(total);
      store(step_.totals, total);
      unsettled = target >= sum;
      if (!round_.overrelaxed) return target;
      // No block owns what was left out, so the circle is the blocks alone.
      const Ints old_blocks = (Ints)(load<Bits>(tokens_.at(i).old) / kLine % kEight);
      return targets_among(running, sum, part_by(3), &old_blocks);
    };
    const Choice choice = choose_among_eight([&](int j) { return lanes_[j].blocks; }, target_in);
    store(step_.firsts, choice.numbers * kLine);
    store(step_.targets, choice.targets);
    keep_in_memory(step_);
    return lane_bits(unsettled);
  }

  BRISKLDA_INLINE void choose_columns(size_t i) {
    const size_t n_layers = layers();
    const Rank* ahead = tokens_.at(i + 2).words;
#pragma GCC unroll 16
    for (int j = 0; j < kWidth; ++j) {
      Lane& lane = lanes_[j];
      const size_t first = step_.firsts[j];
      prefetch(ahead[j]);  // here, as requests that come all at once stall
      for (int pair = 0; pair < kEight; pair += kNarrowWidth) {
        NarrowInts sums{};
#pragma GCC unroll 8
        for (size_t layer = 0; layer < n_layers; ++layer) {
          const size_t k = first + layer * kLayer + 2 * pair;
          sums += paired_products(load<NarrowInts>(lane.c + k), load<NarrowInts>(lane.row + k));
          store(lane.sums + (layer + 1) * kEight + pair, sums);
        }
      }
    }
    const Choice choice =
        choose_among_eight([&](int j) { return lanes_[j].sums + n_layers * kEight; },
                           [&](const auto&) { return load<Ints>(step_.targets); });
    store(step_.columns, choice.numbers);
    store(step_.firsts, load<Bits>(step_.firsts) + 2 * choice.numbers);
    store(step_.targets, choice.targets);
    keep_in_memory(step_);
  }

  BRISKLDA_INLINE void find_topics(size_t i) {
    const size_t n_layers = layers();
    uint32_t* drawn = tokens_.at(i).drawn;
#pragma GCC unroll 16
    for (int j = 0; j < kWidth; ++j) {
      const Lane& lane = lanes_[j];
      const uint32_t target = step_.targets[j], *sums = lane.sums + step_.columns[j];
      size_t layer = n_layers - 1;
      for (size_t above = 1; above < n_layers; ++above) layer -= target < sums[above * kEight];
      const size_t k = step_.firsts[j] + layer * kLayer;
      drawn[j] = k + 1 - (target < sums[layer * kEight] + uint32_t{lane.c[k]} * lane.row[k]);
    }
  }

  // Draws from the exact weights, scaled to the draw's total, less their rounded parts.
  __attribute__((noinline)) uint32_t settle(size_t j, size_t i) const {
    if (int(i) >= tokens_.documents[j].length) return 0;
    const Lane& lane = lanes_[j];
    const WordScale word = round_.weights.scales[tokens_.at(i).words[j]];
    const float low_bit = word.unit < 0 ? 1.0f / (1 << -word.unit) : 0;
    alignas(64) float weights[kSize], sums[kSize];
    Line columns = add_down_columns(size_, sums, [&](size_t k) {
      Floats n_kw = to_floats(load_halves(lane.row + k));
      if (word.unit < 0) n_kw += to_floats(load_halves(lane.low_bits + k)) * low_bit;
      const Floats weight = this->coefficients(j, k) * (n_kw + word.eta_fraction);
      store(weights + k, weight);
      return weight;
    });
    const float inverse = 1 / running_sums(columns).part[kParts - 1][kWidth - 1];
    const float total = step_.totals[j];
    columns = add_down_columns(size_, sums, [&](size_t k) {
      const Floats owed = load<Floats>(weights + k) * inverse * total -
                          to_floats(load_halves(lane.c + k)) * to_floats(load_halves(lane.row + k));
      return owed > 0 ? owed : 0;
    });
    const uint64_t key = tokens_.documents[j].key;
    return draw_from(columns, sums, size_, uniform(key, i, 1), uniform(key, i, 2)).index;
  }

  BRISKLDA_INLINE void prefetch(Rank word) const {
    const uint16_t* row = low_row(round_.rows, word);
    __builtin_prefetch(round_.weights.scales + word);
    if (!kMany) for_topics<2 * kLine>([&](size_t k, size_t) { __builtin_prefetch(row + k); });
  }

  // The row that is added up after lane j's at step i.
  BRISKLDA_INLINE const uint16_t* row_after(size_t j, size_t i) const {
    constexpr uint32_t kLast = 1u << (2 * kWidth - 1);
    const uint32_t fresh = tokens_.at(i).fresh | tokens_.at(i + 1).fresh << kWidth | kLast;
    const size_t next = j + 1 + lowest_bit(fresh >> (j + 1));
    return low_row(round_.rows, tokens_.at(i + next / kWidth).words[next % kWidth]);
  }

  BRISKLDA_INLINE void take_out(size_t i) {
    const Bursts::Step& next = tokens_.at(i);
    heavy_ &= ~next.fresh & lane_bits(tokens_.present(i));
    for_lanes(next.fresh, [&](size_t j) __attribute__((always_inline)) {
      const WordScale& word = round_.weights.scales[next.words[j]];
      const uint16_t* row = low_row(round_.rows, next.words[j]);
      uint16_t unit = units_[j] = word.unit;
      slacks_[j] = word.eta_fraction;
      if (__builtin_expect(word.unit < 0, 0)) row = shift_heavy_row(j, next.words[j]), unit = 1;
      weigh(lanes_[j], row, unit, word.eta, row_after(j, i));
    });
    keep_in_memory(masses_);
#pragma GCC unroll 16
    for (int j = 0; j < kWidth; ++j) add(j, next.old[j], -1, -units_[j]);
    for_lanes(heavy_, [&](size_t j) { add_to_heavy_row(j, next.words[j], next.old[j], -1); });
  }

  BRISKLDA_INLINE void put_back(size_t i) {
    const Bursts::Step& step = tokens_.at(i);
    keep_in_memory(masses_);
#pragma GCC unroll 16
    for (int j = 0; j < kWidth; ++j) {
      add(j, step.drawn[j], step_.present[j], step_.carried[j]);
    }
    for_lanes(heavy_ & ~tokens_.at(i + 1).fresh,
              [&](size_t j) { add_to_heavy_row(j, step.words[j], step.drawn[j], +1); });
  }

  BRISKLDA_INLINE void add(size_t j, size_t k, float to_document, uint32_t to_word) {
    Lane& lane = lanes_[j];
    const float scaled = this->count(j, k, to_document) * lane.scale;
    const uint32_t before = lane.row[k];
    lane.row[k] = before + to_word;
    if (__builtin_expect(scaled > kMaxScaled, 0)) {
      overflowed_ |= 1u << j;
      return;
    }
    const uint32_t c = int32_t(scaled), gain = c - lane.c[k];
    lane.c[k] = c;
    masses_[j] += gain;
    lane.blocks[k / kLine % kEight] += gain * before + c * to_word;
  }

  // Calls visit(k, its place in its layer) for every kStep-th topic. Only the last layer can be
  // short.
  template <size_t kStep, class Visit>
  BRISKLDA_INLINE void for_topics(Visit visit) const {
    const size_t size = size_, last = (layers() - 1) * kLayer;
#pragma GCC unroll 4
    for (size_t first = 0; first < last; first += kLayer) {
#pragma GCC unroll 16
      for (size_t k = 0; k < kLayer; k += kStep) visit(first + k, k);
    }
#pragma GCC unroll 16
    for (size_t k = 0; k < kLayer; k += kStep) {
      if (k > 0 && last + k >= size) break;
      visit(last + k, k);
    }
  }

  // Sets the lane's row to counts * unit + eta, and adds up its blocks.
  BRISKLDA_INLINE void weigh(Lane& lane, const uint16_t* counts, uint16_t unit, uint16_t eta,
                             const uint16_t* next_row) const {
    const Packed units = splat<Packed>(unit), etas = splat<Packed>(eta);
    Ints layer[kLayer / (2 * kWidth)] = {};
    for_topics<2 * kWidth>([&](size_t k, size_t place) __attribute__((always_inline)) {
      const Packed row = load<Packed>(counts + k) * units + etas;
      store(lane.row + k, row);
      if (kMany && place % (2 * kLine) == 0) __builtin_prefetch(next_row + k);
      layer[place / (2 * kWidth)] += paired_products(load<Ints>(lane.c + k), (Ints)row);
    });
    add_up_eights(layer, lane.blocks);
  }

  // A heavy word's counts are scaled by a shift. Returns them, in the lane's row.
  __attribute__((noinline)) const uint16_t* shift_heavy_row(size_t j, Rank word) {
    Lane& lane = lanes_[j];
    const int shift = -round_.weights.scales[word].unit;
    const uint16_t* low = low_row(round_.rows, word);
    const uint16_t* high = high_row(round_.rows, word);
    const Packed mask = splat<Packed>(uint16_t((1 << shift) - 1));
    for_topics<2 * kWidth>([&](size_t k, size_t) {
      const Packed lower = load<Packed>(low + k), upper = high ? load<Packed>(high + k) : Packed{};
      store(lane.low_bits + k, lower & mask);
      store(lane.row + k, lower >> 1 >> (shift - 1) | upper << (16 - shift));
    });
    heavy_ |= 1u << j;
    units_[j] = 0;
    slacks_[j] += 1;
    return lane.row;
  }

  BRISKLDA_INLINE void add_to_heavy_row(size_t j, Rank word, size_t k, int change) {
    Lane& lane = lanes_[j];
    const int shift = -round_.weights.scales[word].unit;
    const int low_bits = lane.low_bits[k] + change, carry = low_bits >> shift;
    lane.low_bits[k] = low_bits & ((1 << shift) - 1);
    lane.row[k] += carry;
    lane.blocks[k / kLine % kEight] += lane.c[k] * carry;
  }

  // Leaves the largest c room to double.
  __attribute__((noinline)) void scale_document(size_t j) {
    Lane& lane = lanes_[j];
    alignas(64) float c[kSize];
    Floats most{};
    for (size_t k = 0; k < size_; k += kWidth) {
      const Floats these = this->coefficients(j, k);
      store(c + k, these);
      most = these > most ? these : most;
    }
    float largest = 0;
    for (int l = 0; l < kWidth; ++l) largest = most[l] > largest ? most[l] : largest;
    const float scale = lane.scale = kMaxScaled / 2 / largest;
    Ints masses{};
    for (size_t k = 0; k < size_; k += kWidth) {
      const Ints scaled = truncated(load<Floats>(c + k) * scale);
      masses += scaled;
      store_halves(lane.c + k, (Bits)scaled);
    }
    masses_[j] = 0;
    for (int l = 0; l < kWidth; ++l) masses_[j] += masses[l];
  }

  __attribute__((noinline)) void scale_again() {
    for_lanes(overflowed_, [&](size_t j) {
      scale_document(j);
      weigh(lanes_[j], lanes_[j].row, 1, 0, lanes_[j].row);
    });
    overflowed_ = 0;
  }

  Lane lanes_[kWidth];
  alignas(64) uint32_t masses_[kWidth];  // the sum of c
  uint32_t units_[kWidth];               // what a token adds to the row; 0 for a heavy word
  float slacks_[kWidth];                 // the most that rounding takes off a cell of the row
  struct alignas(64) {
    uint32_t firsts[kWidth], columns[kWidth], targets[kWidth];
    int32_t totals[kWidth];
    float present[kWidth];     // 1 where there is a token
    uint32_t carried[kWidth];  // the unit, where the next token has the same word
  } step_;
  uint32_t heavy_ = 0, overflowed_ = 0;  // a bit a lane
};

}  // namespace
}  // namespace brisklda
