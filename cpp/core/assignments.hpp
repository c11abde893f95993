// Each token's word and topic, in the order of the schedule, in two buffers that the caller lends.
#pragma once

#include "ordering.hpp"
#include "schedule.hpp"
#include "statistics.hpp"

namespace brisklda {

class Assignments {
 public:
  static constexpr int kSlack = kLine;  // the buffers' length past the tokens; kernels read ahead

  // Writes the words, and checks that the table has room for them.
  Assignments(const Table& table, const Schedule& schedule, const Texts& texts,
              std::span<Rank> words, std::span<Topic> topics, int n_threads);

  // Both take the topics of documents [first, last) in reading order, and skip documents not held.
  void set_topics(const Texts& texts, int64_t first, int64_t last, std::span<const Topic> topics);
  void get_topics(const Texts& texts, int64_t first, int64_t last, std::span<Topic> topics) const;

  // How many documents have each n_dk above zero, grouped by topic.
  Histogram histogram() const;

  // Fills in the documents of a slice, but for their keys.
  Slice slice(int64_t number) const;

 private:
  template <class Visit>
  void for_tokens(const Texts& texts, int64_t first, int64_t last, Visit visit) const;
  std::span<const Topic> topics_of(int64_t scheduled) const;

  const Table& table_;
  const Schedule& schedule_;
  Rank* words_;
  Topic* topics_;
  int n_threads_;
};

}  // namespace brisklda
