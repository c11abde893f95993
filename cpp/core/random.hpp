// Counter-based random numbers: a token's draw is a hash of (seed, sweep, document, place), so it
// does not depend on which thread, lane or machine makes it.
#pragma once

#include <cstdint>

namespace brisklda {

// The SplitMix64 finaliser (Steele, Lea and Flood 2014), a bijection.
static inline uint64_t mix64(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

// The key of stream number `index` under `key`: seed -> sweep -> document.
static inline uint64_t subkey(uint64_t key, uint64_t index) {
  return mix64(mix64(key) + (index + 1) * 0x9E3779B97F4A7C15);
}

// A 32-bit bijection with Wellons's low-bias multipliers. U is uint32_t or a vector of them.
template <class U>
static inline U mix32(U x) {
  x = (x ^ (x >> 16)) * 0x7FEB352Du;
  x = (x ^ (x >> 15)) * 0x846CA68Bu;
  return x ^ (x >> 16);
}

// 32 random bits for the token at `place`. A token that needs several numbers counts `draw` up.
template <class U>
static inline U random_bits(U key_low, U key_high, U place, uint32_t draw) {
  return mix32(mix32(key_low + place) + (key_high + draw * 0x9E3779B9u));
}

// A uniform has 24 bits, so u * total < total in floats, and a search ends inside the weights.
constexpr float kUniformScale = 1.0f / (1 << 24);

static inline float uniform(uint64_t key, uint32_t place, uint32_t draw) {
  return (random_bits<uint32_t>(key, key >> 32, place, draw) >> 8) * kUniformScale;
}

}  // namespace brisklda
