#include "tokens.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace brisklda {

void repeat_words(std::span<const int32_t> words, std::span<const int64_t> counts,
                  std::span<int32_t> tokens) {
  constexpr size_t kFew = 8;  // Writing so many, whatever the count, spares a branch on it.
  const auto check = [](bool holds) {
    if (!holds) throw std::invalid_argument("the counts do not fit their tokens");
  };
  check(words.size() == counts.size());
  for (size_t i = 0; i < words.size(); ++i) {
    const size_t count = counts[i];
    const int32_t word = words[i];
    if (count <= kFew && kFew <= tokens.size()) {
      std::fill_n(tokens.data(), kFew, word);
    } else {
      check(count <= tokens.size());
      std::fill_n(tokens.data(), count, word);
    }
    tokens = tokens.subspan(count);
  }
  check(tokens.empty());
}

void count_words(std::span<const int32_t> tokens, std::span<int64_t> totals) {
  for (const int32_t word : tokens) {
    if (size_t(word) >= totals.size()) reject_word(word, totals.size());
    ++totals[word];
  }
}

void reject_word(int32_t word, size_t n_words) {
  throw std::invalid_argument("the corpus holds word id " + std::to_string(word) +
                              ", but its vocabulary has " + std::to_string(n_words) + " words");
}

}  // namespace brisklda
