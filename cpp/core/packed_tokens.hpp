// A rank and a topic for each token, in as few bytes as the vocabulary and K allow:
//
//   lower   the rank's lower 16 bits
//   upper   the rest of the rank << topic_bits | the topic, in 1, 2 or 4 bytes
#pragma once

#include <bit>
#include <span>
#include <stdexcept>

#include "table.hpp"

namespace brisklda {

class PackedTokens {
 public:
  static int bytes_each(int64_t n_words, int n_topics) {
    const int bits = bits_below(n_topics) + bits_below((n_words + 0xFFFF) >> 16);
    return sizeof(uint16_t) + (bits <= 8 ? 1 : bits <= 16 ? 2 : 4);
  }

  // The memory is borrowed.
  PackedTokens(const Table& table, int64_t n_tokens, std::span<uint8_t> memory)
      : topic_bits_(bits_below(table.n_topics())),
        upper_bytes_(bytes_each(table.n_words(), table.n_topics()) - sizeof(uint16_t)) {
    if (std::ssize(memory) < n_tokens * bytes_each(table.n_words(), table.n_topics())) {
      throw std::invalid_argument("the buffer is too short for the corpus");
    }
    // The wider array goes first, which aligns both.
    upper_ = memory.data() + (upper_bytes_ > 2 ? 0 : 2 * n_tokens);
    lower_ = reinterpret_cast<uint16_t*>(memory.data() + (upper_bytes_ > 2 ? 4 * n_tokens : 0));
  }

  void read(int64_t first, int64_t n, Rank* __restrict ranks, Topic* __restrict topics) const {
    const uint16_t* __restrict lower = lower_ + first;
    const int bits = topic_bits_;
    with_upper(first, [&](const auto* __restrict upper) {
      for (int64_t i = 0; i < n; ++i) {
        ranks[i] = rank_in(lower[i], upper[i], bits);
        topics[i] = upper[i] & ((1u << bits) - 1);
      }
    });
  }

  void write_topics(int64_t first, int64_t n, const Topic* __restrict topics) const {
    with_upper(first, [&]<class Upper>(Upper* __restrict upper) {
      const Upper rest = ~0u << topic_bits_;
      for (int64_t i = 0; i < n; ++i) upper[i] = (upper[i] & rest) | topics[i];
    });
  }

  void write_rank(int64_t i, Rank rank) const {
    lower_[i] = rank;
    with_upper(i, [&](auto* upper) { *upper = rank >> 16 << topic_bits_; });
  }

  // Calls visit(topic) for n tokens.
  template <class Visit>
  void for_topics(int64_t first, int64_t n, Visit visit) const {
    const uint32_t mask = (1u << topic_bits_) - 1;
    with_upper(first, [&](const auto* upper) {
      for (int64_t i = 0; i < n; ++i) visit(Topic(upper[i] & mask));
    });
  }

  // Calls visit(rank) likewise.
  template <class Visit>
  void for_ranks(int64_t first, int64_t n, Visit visit) const {
    with_upper(first, [&](const auto* upper) {
      for (int64_t i = 0; i < n; ++i) visit(rank_in(lower_[first + i], upper[i], topic_bits_));
    });
  }

  // Asks for a stretch all at once: it may be in another core's cache.
  void prefetch(int64_t first, int64_t n) const {
    for (int64_t i = first; i < first + n; i += 64 / sizeof *lower_) {
      __builtin_prefetch(lower_ + i);
      __builtin_prefetch(upper_ + i * upper_bytes_, 1);
    }
  }

 private:
  static int bits_below(int64_t limit) { return std::bit_width(uint64_t(limit - 1)); }

  static Rank rank_in(uint16_t lower, uint32_t upper, int topic_bits) {
    return lower | upper >> topic_bits << 16;
  }

  template <class Use>
  void with_upper(int64_t first, Use use) const {
    if (upper_bytes_ == 1) return use(upper_ + first);
    if (upper_bytes_ == 2) return use(reinterpret_cast<uint16_t*>(upper_) + first);
    use(reinterpret_cast<uint32_t*>(upper_) + first);
  }

  int topic_bits_, upper_bytes_;
  uint16_t* lower_;
  uint8_t* upper_;
};

}  // namespace brisklda
