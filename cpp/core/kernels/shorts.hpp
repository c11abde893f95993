// Short floats: the upper 16 bits of a float (bfloat16), and fast ways to look them up.
#pragma once

#include "simd.hpp"

namespace brisklda {
namespace {

// Rounding a positive float up to a short one adds less than one part in this many.
constexpr int kShortSteps = 128;

template <class V>
BRISKLDA_INLINE V round_up(V x) {
  using Words = decltype(x < x);
  return (V)(((Words)x + 0xFFFF) & ~0xFFFF);
}

BRISKLDA_INLINE float to_float(Short x) { return __builtin_bit_cast(float, uint32_t{x} << 16); }
BRISKLDA_INLINE Short to_short(float rounded) {
  return __builtin_bit_cast(uint32_t, rounded) >> 16;
}

using Halves = uint16_t __attribute__((vector_size(2 * kWidth)));

BRISKLDA_INLINE Bits load_halves(const uint16_t* from) {
#if defined(__AVX512F__)
  return (Bits)_mm512_cvtepu16_epi32(load<__m256i>(from));
#elif defined(__AVX2__)
  return (Bits)_mm256_cvtepu16_epi32(load<__m128i>(from));
#else
  return __builtin_convertvector(load<Halves>(from), Bits);
#endif
}

// Every lane must be below 2^16.
BRISKLDA_INLINE void store_halves(uint16_t* to, Bits v) {
#if defined(__AVX2__) && !defined(__AVX512F__)
  store(to, _mm_packus_epi32(_mm256_castsi256_si128((__m256i)v),
                             _mm256_extracti128_si256((__m256i)v, 1)));
#else
  store(to, __builtin_convertvector(v, Halves));
#endif
}

BRISKLDA_INLINE Floats load_shorts(const Short* from) { return (Floats)(load_halves(from) << 16); }

BRISKLDA_INLINE void store_shorts(Short* to, Floats rounded) {
  store_halves(to, (Bits)rounded >> 16);
}

constexpr int kGroup = 64;      // shorts that one permutation chooses among
constexpr int kMaxGroups = 24;  // past this, gathering lane by lane is faster

#ifdef __AVX512F__
template <int kGroups>
BRISKLDA_INLINE __m512i permute_through(const Short* table, __m512i index) {
  if constexpr (kGroups == 1) {
    return _mm512_permutex2var_epi16(load<__m512i>(table), index, load<__m512i>(table + 32));
  } else {
    constexpr int kLower = 1 << (31 - __builtin_clz(kGroups - 1));
    return _mm512_mask_blend_epi16(
        _mm512_test_epi16_mask(index, _mm512_set1_epi16(kLower * kGroup)),
        permute_through<kLower>(table, index),
        permute_through<kGroups - kLower>(table + kLower * kGroup, index));
  }
}
#endif

// Two vectors' worth of 16-bit values in one: the first's in the lower halves of the lanes.
using Packed = uint16_t __attribute__((vector_size(4 * kWidth)));

struct Pair {
  Floats first, second;
};

BRISKLDA_INLINE Pair unpack_shorts(Packed shorts) {
  return {(Floats)((Bits)shorts << 16), (Floats)((Bits)shorts & 0xFFFF0000)};
}

// table[topic] in the lower half of each lane, for one vector of sparse entries.
BRISKLDA_INLINE Bits gather_shorts(const Short* table, const uint32_t* entries) {
  [[maybe_unused]] const auto at = [&](int lane) {
    return table + load<Topic>(reinterpret_cast<const char*>(entries + lane) + 2);
  };
#if defined(__AVX512F__)
  return (Bits)_mm512_i32gather_epi32((__m512i)(load<Bits>(entries) >> 16), table, 2);
#elif defined(__AVX2__)
  // AVX2's own gather is slower than these loads on many processors.
  const auto all = [&](int lane) { return _mm256_set1_epi32(load<int32_t>(at(lane))); };
  const auto two = [&](int lane) { return _mm256_blend_epi32(all(lane), all(lane + 1), 0xAA); };
  const auto four = [&](int lane) { return _mm256_blend_epi32(two(lane), two(lane + 2), 0xCC); };
  return (Bits)_mm256_blend_epi32(four(0), four(4), 0xF0);
#else
  return Bits{*at(0), *at(1), *at(2), *at(3)};
#endif
}

// table[topic] for each of two vectors of sparse entries. The topics lie in kGroups groups from
// `base`, or anywhere if that is 0. A topic outside them gives some value of those groups.
template <int kGroups>
BRISKLDA_INLINE Pair look_up_shorts(const Short* table, const uint32_t* first,
                                    const uint32_t* second, [[maybe_unused]] Topic base) {
#ifdef __AVX512F__
  if constexpr (kGroups > 0) {
    const Packed topics = (Packed)(load<Bits>(first) >> 16 | (load<Bits>(second) & 0xFFFF0000));
    return unpack_shorts((Packed)permute_through<kGroups>(table + base, (__m512i)(topics - base)));
  }
#endif
  return {(Floats)(gather_shorts(table, first) << 16),
          (Floats)(gather_shorts(table, second) << 16)};
}

// Calls use.operator()<kGroups>() with the fastest look-up for a table of n shorts.
template <class Use>
BRISKLDA_INLINE void with_groups_for([[maybe_unused]] int n, Use use) {
#ifdef __AVX512F__
  if (n <= 4 * kGroup) return use.template operator()<4>();
  if (n <= 5 * kGroup) return use.template operator()<5>();
  if (n <= 8 * kGroup) return use.template operator()<8>();
  if (n <= 12 * kGroup) return use.template operator()<12>();
  if (n <= 16 * kGroup) return use.template operator()<16>();
  if (n <= kMaxGroups * kGroup) return use.template operator()<kMaxGroups>();
#endif
  use.template operator()<0>();
}

}  // namespace
}  // namespace brisklda
