// Integer arithmetic for the integer lane kernel.
#pragma once

#include "shorts.hpp"

namespace brisklda {
namespace {

constexpr int kEight = 8;

// Vectors of at most eight lanes, and so of at most a line of 16-bit values.
constexpr int kNarrowWidth = kWidth < kEight ? kWidth : kEight;
using NarrowInts = int32_t __attribute__((vector_size(4 * kNarrowWidth)));

// Each lane holds two 16-bit values, all below 2^15. Adds the two products in each lane.
template <class V>
BRISKLDA_INLINE V paired_products(V a, V b) {
#if defined(__AVX512F__)
  if constexpr (sizeof(V) == 64) return (V)_mm512_madd_epi16((__m512i)a, (__m512i)b);
#endif
#if defined(__AVX2__)
  if constexpr (sizeof(V) == 32) return (V)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#elif defined(__SSE2__)
  return (V)_mm_madd_epi16((__m128i)a, (__m128i)b);
#else
  return (a & 0xFFFF) * (b & 0xFFFF) + (a >> 16) * (b >> 16);
#endif
}

// a * b >> 32.
BRISKLDA_INLINE Bits high_products(Bits a, Bits b) {
  const auto of_lower_halves = [](Longs x, Longs y) {
#if defined(__AVX512F__)
    return (Longs)_mm512_mul_epu32((__m512i)x, (__m512i)y);
#elif defined(__AVX2__)
    return (Longs)_mm256_mul_epu32((__m256i)x, (__m256i)y);
#else
    return (x & 0xFFFFFFFF) * (y & 0xFFFFFFFF);
#endif
  };
  const Longs even = of_lower_halves((Longs)a, (Longs)b);
  const Longs odd = of_lower_halves((Longs)a >> 32, (Longs)b >> 32);
  return (Bits)(even >> 32 | (odd & 0xFFFFFFFF00000000));
}

// The sum of each eight lanes of these vectors.
BRISKLDA_INLINE void add_up_eights(const Ints (&v)[kEight * kEight / kWidth], uint32_t* sums) {
  constexpr int W = kWidth;
  const auto of_two = [](Ints a, Ints b) {
    return BRISKLDA_SHUFFLE(a, b, BRISKLDA_QUADS(0, W, 1, W + 1)) +
           BRISKLDA_SHUFFLE(a, b, BRISKLDA_QUADS(2, W + 2, 3, W + 3));
  };
  const auto of_four = [&](Ints v0, Ints v1, Ints v2, Ints v3) {  // within each 128-bit part
    const Ints a = of_two(v0, v1), b = of_two(v2, v3);
    return BRISKLDA_SHUFFLE(a, b, BRISKLDA_QUADS(0, 1, W, W + 1)) +
           BRISKLDA_SHUFFLE(a, b, BRISKLDA_QUADS(2, 3, W + 2, W + 3));
  };
#if defined(__AVX512F__)
  Ints a = of_four(v[0], v[1], v[2], v[3]);
  a += BRISKLDA_SHUFFLE(a, a, 4, 5, 6, 7, 0, 1, 2, 3, 12, 13, 14, 15, 8, 9, 10, 11);
  a = BRISKLDA_SHUFFLE(a, a, 0, 8, 1, 9, 2, 10, 3, 11, 0, 8, 1, 9, 2, 10, 3, 11);
  store(sums, _mm512_castsi512_si256((__m512i)a));
#elif defined(__AVX2__)
  const Ints a = of_four(v[0], v[1], v[2], v[3]), b = of_four(v[4], v[5], v[6], v[7]);
  store(sums, BRISKLDA_SHUFFLE(a, b, 0, 1, 2, 3, 12, 13, 14, 15) +
                  BRISKLDA_SHUFFLE(a, b, 4, 5, 6, 7, 8, 9, 10, 11));
#else
  for (const Ints* at = v; at < v + 16; at += 8, sums += 4) {
    store(sums, of_four(at[0] + at[1], at[2] + at[3], at[4] + at[5], at[6] + at[7]));
  }
#endif
}

}  // namespace
}  // namespace brisklda
