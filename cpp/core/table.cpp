#include "table.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string>

namespace brisklda {
namespace {

constexpr int64_t kSparseLimit = 1 << 16;

bool is_dense(int64_t frequency, int64_t dense_from) {
  return frequency >= std::min(dense_from, kSparseLimit);
}

int stride_of(int n_topics, int64_t dense_from) {
  const int step = dense_from == 0 ? kLaneColumns : kLine;
  return (n_topics + step - 1) / step * step;
}

int64_t cells_of(int n_topics, int64_t frequency, int64_t dense_from) {
  if (is_dense(frequency, dense_from)) return stride_of(n_topics, dense_from);
  return whole_lines(std::clamp<int64_t>(frequency, 1, n_topics));
}

}  // namespace

// Past the lane kernel's range a sparse row is the faster one, even for the commonest words.
int64_t Table::usual_dense_from(int n_topics) {
  return n_topics <= kMaxLaneTopics ? 0 : kSparseLimit;
}

double Table::bytes_needed(int n_topics, std::span<const int64_t> frequencies, int64_t dense_from) {
  double bytes = frequencies.size() * (sizeof(Rank) + sizeof(int32_t) + sizeof(SparseRow));
  for (int64_t frequency : frequencies) bytes += 4 * cells_of(n_topics, frequency, dense_from);
  return bytes;
}

Table::Table(int n_topics, std::span<const int64_t> frequencies, int64_t dense_from)
    : rank_of_(frequencies.size()), room_(frequencies.begin(), frequencies.end()) {
  if (n_topics < 1 || n_topics > kMaxTopics) throw std::invalid_argument("n_topics out of range");
  if (frequencies.empty() || frequencies.size() >= kNewEntry) {
    throw std::invalid_argument("the vocabulary must have from 1 to 2^31 - 1 words");
  }
  // Sorting (rarity, word) pairs as one number keeps ties in word order.
  std::vector<uint64_t> order(frequencies.size());
  for (size_t word = 0; word < order.size(); ++word) {
    if (frequencies[word] < 0 || frequencies[word] > INT32_MAX) {
      throw std::invalid_argument("word " + std::to_string(word) + " occurs " +
                                  std::to_string(frequencies[word]) +
                                  " times, but the limit for one word is 2^31 - 1");
    }
    order[word] = uint64_t(INT32_MAX - frequencies[word]) << 32 | word;
  }
  std::sort(order.begin(), order.end());

  sparse_ = Buffer<SparseRow>(order.size());
  int64_t n_cells = 0, dense_cells = 0;
  for (Rank rank = 0; rank < order.size(); ++rank) {
    const uint32_t word = order[rank];
    const bool dense = is_dense(frequencies[word], dense_from);
    rank_of_[word] = rank;
    sparse_[rank] = {uint32_t(n_cells / kLine), dense ? uint32_t(n_topics) : 0};
    n_cells += cells_of(n_topics, frequencies[word], dense_from);
    if (dense) rows_.n_dense = rank + 1, dense_cells = n_cells;
  }
  if (n_cells / kLine > UINT32_MAX) throw std::length_error("the count table would pass 256 GiB");
  cells_ = Buffer<uint32_t>(n_cells + kLine, true);
  std::fill(&cells_[dense_cells], &cells_[n_cells], uint32_t(n_topics) << 16);
  totals_.assign(n_topics, 0);
  rows_.cells = cells_.data();
  rows_.sparse = sparse_.data();
  rows_.all_dense = dense_from == 0;
  rows_.stride = stride_of(n_topics, dense_from);
  rows_.n_topics = n_topics;
}

void Table::fill(const SparseCounts& given) {
  const int64_t n_entries = std::min(given.topics.size(), given.counts.size());
  const auto check = [](bool holds) {
    if (!holds) throw std::invalid_argument("the topic-word counts do not fit their table");
  };
  check(int64_t(given.starts.size()) == n_words() + 1);
  check(std::accumulate(totals_.begin(), totals_.end(), int64_t{0}) == 0);
  for (int32_t word = 0; word < n_words(); ++word) {
    const Rank rank = rank_of_[word];
    uint32_t* cells = row(rank);
    check(given.starts[word] >= 0 && given.starts[word + 1] <= n_entries);
    int32_t previous = -1;
    for (int64_t i = given.starts[word]; i < given.starts[word + 1]; ++i) {
      const int32_t topic = given.topics[i], count = given.counts[i];
      check(topic > previous && topic < n_topics() && count > 0 && count <= room_[word]);
      previous = topic;
      room_[word] -= count;
      totals_[topic] += count;
      if (rank < rows_.n_dense) {
        cells[topic] = count;
      } else {
        cells[sparse_[rank].length++] = uint32_t(topic) << 16 | count;
      }
    }
  }
}

void Table::reject_word(int32_t word) const {
  throw std::invalid_argument("the corpus holds word id " + std::to_string(word) +
                              ", but its vocabulary has " + std::to_string(n_words()) + " words");
}

}  // namespace brisklda
