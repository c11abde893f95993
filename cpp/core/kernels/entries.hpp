// Vector operations on the table's rows and on the log of moves.
#pragma once

#include "shorts.hpp"

namespace brisklda {
namespace {

BRISKLDA_INLINE Floats etas_of(const Weights& weights, Ints words) {
  Floats etas = splat<Floats>(weights.common_eta);
  if (weights.eta) {
    for (int lane = 0; lane < kWidth; ++lane) etas[lane] = weights.eta[words[lane]];
  }
  return etas;
}

// The lower halves of a word's counts in a grid.
BRISKLDA_INLINE const uint16_t* low_row(const Rows& rows, size_t word) {
  return rows.low + word * rows.stride;
}

// The upper halves, or null where they are all 0.
BRISKLDA_INLINE const uint16_t* high_row(const Rows& rows, size_t word) {
  return word < rows.n_wide ? rows.high + word * rows.stride : nullptr;
}

BRISKLDA_INLINE uint32_t* list_of(const Rows& rows, Rank word) {
  return rows.cells + size_t{rows.listed[word].line} * kLine;
}

// Calls visit(k, counts) for each vector of a grid's row: of its first kSize counts, if that is
// set.
template <size_t kSize = 0, class Visit>
BRISKLDA_INLINE void read_grid_row(const Rows& rows, Rank word, Visit visit) {
  const size_t size = kSize ? kSize : rows.stride;
  const uint16_t* low = low_row(rows, word);
  if (const uint16_t* high = high_row(rows, word)) {
#pragma GCC unroll 16
    for (size_t k = 0; k < size; k += kWidth) {
      visit(k, (Ints)(load_halves(low + k) | load_halves(high + k) << 16));
    }
  } else {
#pragma GCC unroll 16
    for (size_t k = 0; k < size; k += kWidth) visit(k, (Ints)load_halves(low + k));
  }
}

// The slot of a topic in a sparse row, or -1.
BRISKLDA_INLINE int find_topic(const uint32_t* row, int length, int topic) {
  for (int slot = 0; slot < length; slot += kWidth) {
    const Ints topics = (Ints)(load<Bits>(row + slot) >> 16);
    if (const uint32_t found = equal_bits(topics, splat<Ints>(topic)))
      return slot + lowest_bit(found);
  }
  return -1;
}

// The topics of two vectors of sparse entries.
BRISKLDA_INLINE void store_topics(Topic* to, Bits first, Bits second) {
#ifdef __AVX512F__
  const Ints odd = lane_numbers() * 0x40004 + 0x30001;
  store(to, _mm512_permutex2var_epi16((__m512i)first, (__m512i)odd, (__m512i)second));
#elif defined(__AVX2__)
  const __m256i by_quads = _mm256_packus_epi32((__m256i)(first >> 16), (__m256i)(second >> 16));
  store(to, _mm256_permute4x64_epi64(by_quads, 0xD8));
#else
  store_halves(to, first >> 16);
  store_halves(to + kWidth, second >> 16);
#endif
}

// A bit for each of 32 topics, set where it is this one.
BRISKLDA_INLINE uint32_t matches(const Topic* topics, Topic topic) {
  [[maybe_unused]] const auto equal = [&](int i) { return load<Packed>(topics + i) == topic; };
#if defined(__AVX512F__)
  return _mm512_cmpeq_epi16_mask(load<__m512i>(topics), _mm512_set1_epi16(topic));
#elif defined(__AVX2__)
  const __m256i bytes = _mm256_packs_epi16((__m256i)equal(0), (__m256i)equal(16));
  return _mm256_movemask_epi8(_mm256_permute4x64_epi64(bytes, 0xD8));
#else
  const Packed bits{1, 2, 4, 8, 16, 32, 64, 128};
  const Packed lower = ((Packed)equal(0) & bits) | ((Packed)equal(8) & bits << 8);
  const Packed upper = ((Packed)equal(16) & bits) | ((Packed)equal(24) & bits << 8);
  const auto joined = [](Packed v) {
    const uint64_t four = ((Longs)v)[0] | ((Longs)v)[1], two = four | four >> 32;
    return uint32_t{uint16_t(two | two >> 16)};
  };
  return joined(lower) | joined(upper) << 16;
#endif
}

// Most sparse rows fit this many slots. Going through them all beats learning where a row ends.
constexpr size_t kFewSlots = 96;

// Where the topic first is among kSlots, or kSlots. That is 32, 64 or kFewSlots.
template <size_t kSlots>
BRISKLDA_INLINE size_t first_match(const Topic* topics, Topic topic) {
  if constexpr (kSlots == 32) return lowest_bit(matches(topics, topic));
  const uint64_t near = matches(topics, topic) | uint64_t{matches(topics + 32, topic)} << 32;
  if constexpr (kSlots == 64) return lowest_bit(near);
  const uint32_t first = lowest_bit(near), beyond = lowest_bit(matches(topics + 64, topic));
  return first + (beyond & -(first / 64));
}

// Logs the lanes that `chosen` names. Writes up to a whole vector past them.
BRISKLDA_INLINE void append(Moves& moves, Bits words, Bits slots, uint32_t chosen) {
  store(moves.words + moves.size, selected(words, chosen));
  store(moves.slots + moves.size, selected(slots, chosen));
  moves.size += __builtin_popcount(chosen);
  __builtin_prefetch(moves.words + moves.size + 8 * kLine, 1);
  __builtin_prefetch(moves.slots + moves.size + 8 * kLine, 1);
}

}  // namespace
}  // namespace brisklda
