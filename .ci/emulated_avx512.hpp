// Included ahead of the AVX-512 kernels, it lets them run on a processor that has only AVX2.
#pragma once

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

// What SIMDe 0.7 lacks.
namespace emulated {

inline uint32_t cmpeq_epi16_mask(__m512i a, __m512i b) {
  uint32_t mask = 0;
  for (int i = 0; i < 32; ++i) mask |= uint32_t{((__v32hi)a)[i] == ((__v32hi)b)[i]} << i;
  return mask;
}

inline __m512i i32gather_epi32(__m512i indices, const void* table, int scale) {
  int32_t found[16];
  for (int i = 0; i < 16; ++i) {
    __builtin_memcpy(found + i, static_cast<const char*>(table) + ((__v16si)indices)[i] * scale, 4);
  }
  return _mm512_loadu_si512(found);
}

}  // namespace emulated

#define _mm512_cmpeq_epi16_mask emulated::cmpeq_epi16_mask
#define _mm512_i32gather_epi32 emulated::i32gather_epi32
#define _mm512_cvtepu16_epi32(v) __builtin_convertvector((__v16hu)(v), __v16si)
#define _mm512_cvtps_pd(v) __builtin_convertvector((v), __v8df)

#undef _mm512_madd_epi16  // its alias takes the wrong arguments
#define _mm512_madd_epi16 simde_mm512_madd_epi16

#define __AVX512F__ 1
#undef __x86_64__  // assembly cannot be given a register that wide
