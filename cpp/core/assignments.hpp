// Each token's word and topic, in the order of the schedule, in memory that the caller lends.
#pragma once

#include "ordering.hpp"
#include "packed_tokens.hpp"
#include "schedule.hpp"
#include "statistics.hpp"

namespace brisklda {

// A thread's room for the tokens of one slice, unpacked.
struct SliceTokens {
  std::vector<Rank> words;
  std::vector<Topic> topics;
};

class Assignments {
 public:
  // Writes the words, and checks that the table has room for them.
  Assignments(const Table& table, const Schedule& schedule, const Texts& texts,
              std::span<uint8_t> memory, int n_threads);

  // Both take the topics of documents [first, last) in reading order, and skip documents not held.
  void set_topics(const Texts& texts, int64_t first, int64_t last, std::span<const Topic> topics);
  void get_topics(const Texts& texts, int64_t first, int64_t last, std::span<Topic> topics) const;

  // The same topics in the sampler's order within each document, which is much faster.
  void get_unordered_topics(const Texts& texts, int64_t first, int64_t last,
                            std::span<Topic> topics) const;

  // How many documents have each n_dk above zero, grouped by topic.
  Histogram histogram() const;

  // The documents of a slice, but for their keys. Changes to their topics last once it is closed.
  Slice open(int64_t number, SliceTokens& tokens) const;
  void close(int64_t number, const SliceTokens& tokens) const;

 private:
  template <class Visit>
  void for_tokens(const Texts& texts, int64_t first, int64_t last, Visit visit) const;
  void check_frequencies() const;

  const Table& table_;
  const Schedule& schedule_;
  PackedTokens packed_;
  int n_threads_;
};

}  // namespace brisklda
