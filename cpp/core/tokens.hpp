// Between counts and tokens. NumPy takes as long over each of these as half a sweep.
#pragma once

#include <cstdint>
#include <span>

namespace brisklda {

// Writes each word as often as its count says. The counts must add up to the size of `tokens`.
void repeat_words(std::span<const int32_t> words, std::span<const int64_t> counts,
                  std::span<int32_t> tokens);

// Adds each token to its word's total.
void count_words(std::span<const int32_t> tokens, std::span<int64_t> totals);

[[noreturn]] void reject_word(int32_t word, size_t n_words);

}  // namespace brisklda
