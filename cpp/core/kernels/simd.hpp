// Vectors of the widest kind that this build has, and every trick that differs by instruction set.
// Each function gives the same bits at every width.
#pragma once

#include <cstring>
#ifdef __SSE2__
// GCC 12 warns of the deliberately undefined vectors in its own AVX-512 header.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

#include "../layout.hpp"

#define BRISKLDA_INLINE inline __attribute__((always_inline))

#ifdef __clang__
#define BRISKLDA_SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define BRISKLDA_SHUFFLE(a, b, ...) __builtin_shuffle(a, b, Ints{__VA_ARGS__})
#endif

namespace brisklda {
namespace {

// BRISKLDA_QUADS repeats a pattern of four indices in each 128-bit part of a vector.
#define BRISKLDA_QUAD(q, a, b, c, d) q + a, q + b, q + c, q + d
#if defined(__AVX512F__)
constexpr int kWidth = 16;
#define BRISKLDA_QUADS(...)                                                                    \
  BRISKLDA_QUAD(0, __VA_ARGS__), BRISKLDA_QUAD(4, __VA_ARGS__), BRISKLDA_QUAD(8, __VA_ARGS__), \
      BRISKLDA_QUAD(12, __VA_ARGS__)
#elif defined(__AVX2__)
constexpr int kWidth = 8;
#define BRISKLDA_QUADS(...) BRISKLDA_QUAD(0, __VA_ARGS__), BRISKLDA_QUAD(4, __VA_ARGS__)
#else
constexpr int kWidth = 4;
#define BRISKLDA_QUADS(...) BRISKLDA_QUAD(0, __VA_ARGS__)
#endif
constexpr int kParts = kLine / kWidth;

using Floats = float __attribute__((vector_size(4 * kWidth)));
using Ints = int32_t __attribute__((vector_size(4 * kWidth)));
using Bits = uint32_t __attribute__((vector_size(4 * kWidth)));

template <class T>
using Quad __attribute__((vector_size(4 * sizeof(T)))) = T;

template <class T>
BRISKLDA_INLINE T smaller(T a, T b) {
  return a < b ? a : b;
}

// `condition ? a : b` without a branch, for conditions that no predictor can learn.
template <class T>
BRISKLDA_INLINE T either(bool condition, T a, T b) {
#ifdef __x86_64__
  asm("test %1, %1; cmovne %2, %0" : "+r"(b) : "q"(condition), "r"(a) : "cc");
  return b;
#else
  return condition ? a : b;
#endif
}

template <class V>
BRISKLDA_INLINE V load(const void* from) {
  V v;
  std::memcpy(&v, from, sizeof v);
  return v;
}

// Stores through the pointer's own type, so that the compiler may keep other values in registers.
template <class T, class V>
BRISKLDA_INLINE void store(T* to, V v) {
  typedef T Unaligned __attribute__((vector_size(sizeof(V)), aligned(alignof(T))));
  *reinterpret_cast<Unaligned*>(to) = (Unaligned)v;
}

// Loading a stored vector's lanes is cheaper than extracting them, as the compiler would.
template <class T>
BRISKLDA_INLINE void keep_in_memory(T& values) {
  asm("" : "+m"(values));
}

// Counting up in a register is cheaper than making a constant for each turn of an unrolled loop.
BRISKLDA_INLINE void keep_in_register([[maybe_unused]] Ints& v) {
#ifdef __x86_64__
  asm("" : "+v"(v));
#endif
}

template <class V, class T>
BRISKLDA_INLINE V splat(T x) {
  return x - V{};
}

BRISKLDA_INLINE Ints lane_numbers() { return Ints{BRISKLDA_QUADS(0, 1, 2, 3)}; }
BRISKLDA_INLINE Floats to_floats(Ints v) { return __builtin_convertvector(v, Floats); }
BRISKLDA_INLINE Ints truncated(Floats v) { return __builtin_convertvector(v, Ints); }
BRISKLDA_INLINE Floats to_floats(Bits below_2_31) { return to_floats((Ints)below_2_31); }

using Longs = uint64_t __attribute__((vector_size(4 * kWidth)));
using Doubles = double __attribute__((vector_size(4 * kWidth)));

// Sixteen sums in doubles, whatever the width.
struct WideLine {
  Doubles half[2 * kParts] = {};

  // Adds to the sums of one part of the line.
  BRISKLDA_INLINE void add(int part, Floats v) {
    using Half = float __attribute__((vector_size(2 * kWidth)));
    struct Halved {
      Half of[2];
    };
    const auto widen = [v](int i) {
      const Half half = __builtin_bit_cast(Halved, v).of[i];
#if defined(__AVX512F__)
      return (Doubles)_mm512_cvtps_pd(half);
#elif defined(__AVX2__)
      return (Doubles)_mm256_cvtps_pd(half);
#else
      return __builtin_convertvector(half, Doubles);
#endif
    };
    half[2 * part] += widen(0);
    half[2 * part + 1] += widen(1);
  }

  BRISKLDA_INLINE double total() const {
    double columns[kLine];
    std::memcpy(columns, half, sizeof columns);
    for (int n = kLine / 2; n > 0; n /= 2) {
      for (int i = 0; i < n; ++i) columns[i] += columns[i + n];
    }
    return columns[0];
  }
};

// The number of the lowest set bit, or of all the bits if none is set.
template <class U>
BRISKLDA_INLINE uint32_t lowest_bit(U bits) {
#ifdef __BMI__
  return sizeof(U) == 8 ? _tzcnt_u64(bits) : _tzcnt_u32(bits);
#else
  return bits ? __builtin_ctzll(bits) : 8 * sizeof(U);
#endif
}

// Calls visit(lane) for each bit that is set.
template <class Visit>
BRISKLDA_INLINE void for_lanes(uint32_t lanes, Visit visit) {
  for (; lanes; lanes &= lanes - 1) visit(size_t{lowest_bit(lanes)});
}

// One bit a lane, from the result of a comparison.
BRISKLDA_INLINE uint32_t lane_bits(Ints mask) {
#if defined(__AVX512F__)
  return _mm512_movepi32_mask((__m512i)mask);
#elif defined(__AVX2__)
  return _mm256_movemask_ps((__m256)mask);
#elif defined(__SSE2__)
  return _mm_movemask_ps((__m128)mask);
#else
  const Ints bits = mask & Ints{1, 2, 4, 8};
  return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}

BRISKLDA_INLINE uint32_t equal_bits(Ints a, Ints b) {
#ifdef __AVX512F__
  return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
#else
  return lane_bits(a == b);
#endif
}

BRISKLDA_INLINE uint32_t greater_bits(Floats a, Floats b) {
#ifdef __AVX512F__
  return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ);
#else
  return lane_bits(a > b);
#endif
}

// `a` in the lanes that `bits` names, and `b` in the rest.
template <class V>
BRISKLDA_INLINE V in_lanes(uint32_t bits, V a, V b) {
#ifdef __AVX512F__
  return (V)_mm512_mask_mov_ps((__m512)b, bits, (__m512)a);
#else
  const Ints own = splat<Ints>(int(bits)) & splat<Ints>(1) << lane_numbers();
  return own == 0 ? b : a;
#endif
}

BRISKLDA_INLINE Floats add_where_equal(Floats x, float change, Ints a, Ints b) {
#ifdef __AVX512F__
  return _mm512_mask_add_ps(x, equal_bits(a, b), x, splat<Floats>(change));
#else
  return x + (a == b ? change : Floats{});
#endif
}

// Adds 1 to the counts where a <= b.
BRISKLDA_INLINE Ints count_at_most(Ints counts, Floats a, Floats b) {
#ifdef __AVX512F__
  return (Ints)_mm512_mask_add_epi32((__m512i)counts, _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ),
                                     (__m512i)counts, _mm512_set1_epi32(1));
#else
  return counts - (a <= b);
#endif
}

// The lanes of v that `bits` names, packed at the front. The rest are unspecified.
BRISKLDA_INLINE Bits selected(Bits v, uint32_t bits) {
#if defined(__AVX512F__)
  return (Bits)_mm512_mask_compress_epi32((__m512i)v, bits, (__m512i)v);
#else
  static constexpr auto kOrders = [] {
    struct {
      uint8_t lanes[1 << kWidth][kWidth];
    } orders{};
    for (int set = 0; set < 1 << kWidth; ++set) {
      for (int lane = 0, n = 0; lane < kWidth; ++lane) {
        if (set >> lane & 1) orders.lanes[set][n++] = lane;
      }
    }
    return orders;
  }();
  const uint8_t* order = kOrders.lanes[bits];
#if defined(__AVX2__)
  return (Bits)_mm256_permutevar8x32_epi32((__m256i)v, _mm256_cvtepu8_epi32(_mm_loadu_si64(order)));
#else
  return Bits{v[order[0]], v[order[1]], v[order[2]], v[order[3]]};
#endif
#endif
}

// The last lane of `before`, then all of v but its last.
BRISKLDA_INLINE Bits shift_in(Bits before, Bits v) {
  constexpr int W = kWidth;
  return BRISKLDA_SHUFFLE(before, v, BRISKLDA_QUADS(W - 1, W, W + 1, W + 2));
}

// Transposes the 4 x 4 matrix in each 128-bit part of four vectors.
BRISKLDA_INLINE void transpose_quads(Ints (&v)[4]) {
  constexpr int W = kWidth;
  const Ints a = BRISKLDA_SHUFFLE(v[0], v[1], BRISKLDA_QUADS(0, W, 1, W + 1));
  const Ints b = BRISKLDA_SHUFFLE(v[0], v[1], BRISKLDA_QUADS(2, W + 2, 3, W + 3));
  const Ints c = BRISKLDA_SHUFFLE(v[2], v[3], BRISKLDA_QUADS(0, W, 1, W + 1));
  const Ints d = BRISKLDA_SHUFFLE(v[2], v[3], BRISKLDA_QUADS(2, W + 2, 3, W + 3));
  v[0] = BRISKLDA_SHUFFLE(a, c, BRISKLDA_QUADS(0, 1, W, W + 1));
  v[1] = BRISKLDA_SHUFFLE(a, c, BRISKLDA_QUADS(2, 3, W + 2, W + 3));
  v[2] = BRISKLDA_SHUFFLE(b, d, BRISKLDA_QUADS(0, 1, W, W + 1));
  v[3] = BRISKLDA_SHUFFLE(b, d, BRISKLDA_QUADS(2, 3, W + 2, W + 3));
}

// out[j][lane] = the j-th of the four 32-bit values at address_of(lane).
template <class Address>
BRISKLDA_INLINE void load_across(Address address_of, Ints (&out)[4]) {
#pragma GCC unroll 4
  for (int j = 0; j < 4; ++j) {
#if defined(__AVX512F__)
    __m512i v = _mm512_castsi128_si512(load<__m128i>(address_of(j)));
    v = _mm512_inserti32x4(v, load<__m128i>(address_of(j + 4)), 1);
    v = _mm512_inserti32x4(v, load<__m128i>(address_of(j + 8)), 2);
    out[j] = (Ints)_mm512_inserti32x4(v, load<__m128i>(address_of(j + 12)), 3);
#elif defined(__AVX2__)
    out[j] = (Ints)_mm256_set_m128i(load<__m128i>(address_of(j + 4)), load<__m128i>(address_of(j)));
#else
    out[j] = load<Ints>(address_of(j));
#endif
  }
  transpose_quads(out);
}

// Sixteen floats, whatever the width: sums over a line's columns round alike on every machine.
struct Line {
  Floats part[kParts];
};

BRISKLDA_INLINE void store_line(float* to, const Line& line) {
  for (int p = 0; p < kParts; ++p) store(to + p * kWidth, line.part[p]);
}

// Running sums, always associated the same way: within pairs, fours, eights, then the line.
BRISKLDA_INLINE Line running_sums(Line line) {
  constexpr int W = kWidth;
  const Floats zero{};
  for (Floats& v : line.part) {
    v += (Floats)((Longs)v << 32);
    v += BRISKLDA_SHUFFLE(v, zero, BRISKLDA_QUADS(W, W, 1, 1));
  }
  Floats* v = line.part;
#if defined(__AVX512F__)
  v[0] += _mm512_maskz_permutexvar_ps(
      0xF0F0, _mm512_setr_epi32(3, 3, 3, 3, 3, 3, 3, 3, 11, 11, 11, 11, 11, 11, 11, 11), v[0]);
  v[0] += _mm512_maskz_permutexvar_ps(0xFF00, _mm512_set1_epi32(7), v[0]);
#elif defined(__AVX2__)
  for (Floats& eight : line.part) {
    const __m256 fourths = _mm256_permute_ps(eight, 0xFF);
    eight += _mm256_permute2f128_ps(fourths, fourths, 0x08);
  }
  v[1] += v[0][7];
#else
  v[1] += v[0][3];
  v[3] += v[2][3];
  v[2] += v[1][3];
  v[3] += v[1][3];
#endif
  return line;
}

}  // namespace
}  // namespace brisklda
