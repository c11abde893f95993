#include "table.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string>

namespace brisklda {
namespace {

constexpr int64_t kWide = 1 << 16;  // the frequency from which a count may not fit 16 bits

bool may_be_dense(int64_t frequency, int64_t dense_from) {
  return frequency >= std::min(dense_from, kWide);
}

int64_t list_cells(int n_topics, int64_t frequency) {
  return frequency >= kWide ? 0 : whole_lines(std::clamp<int64_t>(frequency, 1, n_topics));
}

}  // namespace

double Table::bytes_needed(int n_topics, std::span<const int64_t> frequencies, int64_t dense_from) {
  double bytes = frequencies.size() * (sizeof(Rank) + 2 * sizeof(int32_t) + sizeof(Listed));
  for (int64_t frequency : frequencies) {
    const int halves = may_be_dense(frequency, dense_from) + (frequency >= kWide);
    bytes += halves * sizeof(uint16_t) * whole_lines(n_topics);
    if (dense_from > 0) bytes += sizeof(uint32_t) * list_cells(n_topics, frequency);
  }
  return bytes;
}

Table::Table(int n_topics, std::span<const int64_t> frequencies, int64_t dense_from)
    : rank_of_(frequencies.size()) {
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

  frequencies_.resize(order.size());
  for (Rank rank = 0; rank < order.size(); ++rank) {
    const uint32_t word = order[rank];
    rank_of_[word] = rank;
    frequencies_[rank] = frequencies[word];
    rows_.n_wide += frequencies[word] >= kWide;
    most_dense_ += may_be_dense(frequencies[word], dense_from);
  }
  room_ = frequencies_;
  totals_.assign(n_topics, 0);
  rows_.stride = whole_lines(n_topics);
  rows_.n_topics = n_topics;
  rows_.n_dense = dense_from == 0 ? most_dense_ : rows_.n_wide;
  // The integer kernel reads 2 * kLine counts at a time, and so up to kLine past a row.
  low_ = Buffer<uint16_t>(size_t{most_dense_} * rows_.stride + kLine, true);
  high_ = Buffer<uint16_t>(size_t{rows_.n_wide} * rows_.stride + kLine);
  rows_.low = low_.data();
  rows_.high = high_.data();
  if (dense_from > 0) make_lists();
}

void Table::make_lists() {
  listed_ = Buffer<Listed>(n_words());
  int64_t n_cells = 0;
  for (Rank rank = 0; rank < n_words(); ++rank) {
    listed_[rank] = {uint32_t(n_cells / kLine), rank < rows_.n_dense ? uint32_t(n_topics()) : 0};
    n_cells += list_cells(n_topics(), frequencies_[rank]);
  }
  if (n_cells / kLine > UINT32_MAX) throw std::length_error("the count table would pass 256 GiB");
  cells_ = Buffer<uint32_t>(n_cells + kLine, true);
  std::fill_n(cells_.data(), n_cells, uint32_t(n_topics()) << 16);
  rows_.cells = cells_.data();
  rows_.listed = listed_.data();
}

void Table::set_n_dense(Rank n_dense) {
  if (!rows_.listed) throw std::logic_error("a grid's rows cannot change form");
  for (; rows_.n_dense < n_dense; ++rows_.n_dense) make_dense(rows_.n_dense);
  for (; rows_.n_dense > n_dense; --rows_.n_dense) make_sparse(rows_.n_dense - 1);
}

// Both leave the form that is not in use empty.
void Table::make_dense(Rank rank) {
  for_counts(rank, [row = low_row(rank)](int topic, uint32_t count) { row[topic] = count; });
  std::fill_n(list(rank), listed_[rank].length, uint32_t(n_topics()) << 16);
  listed_[rank].length = n_topics();
}

void Table::make_sparse(Rank rank) {
  listed_[rank].length = 0;
  for_counts(rank, [&](int topic, uint32_t count) {
    append(rank, topic, count);
    low_row(rank)[topic] = 0;
  });
}

int Table::length(Rank rank) const {
  if (rank >= rows_.n_dense) return listed_[rank].length;
  uint16_t n_used = 0;  // as narrow as the counts, for the compiler to vectorise
  for (uint16_t count : std::span(low_row(rank), rows_.stride)) n_used += count != 0;
  return n_used;
}

void Table::fill(const SparseCounts& given) {
  const int64_t n_entries = std::min(given.topics.size(), given.counts.size());
  const auto check = [](bool holds) {
    if (!holds) throw std::invalid_argument("the topic-word counts do not fit their table");
  };
  check(int64_t(given.starts.size()) == n_words() + 1);
  check(std::accumulate(totals_.begin(), totals_.end(), int64_t{0}) == 0);
  for (int32_t word = 0; word < n_words(); ++word) {
    check(given.starts[word] >= 0 && given.starts[word + 1] <= n_entries);
    const Rank rank = rank_of_[word];
    int32_t previous = -1;
    for (int64_t i = given.starts[word]; i < given.starts[word + 1]; ++i) {
      const int32_t topic = given.topics[i], count = given.counts[i];
      check(topic > previous && topic < n_topics() && count > 0 && count <= room_[rank]);
      previous = topic;
      room_[rank] -= count;
      totals_[topic] += count;
      enter(rank, topic, count);
    }
  }
}

void Table::enter(Rank rank, int topic, uint32_t count) {
  if (rank >= rows_.n_dense) return append(rank, topic, count);
  low_row(rank)[topic] = count;
  if (rank < rows_.n_wide) high_row(rank)[topic] = count >> 16;
}

void Table::append(Rank rank, int topic, uint32_t count) {
  list(rank)[listed_[rank].length++] = uint32_t(topic) << 16 | count;
}

}  // namespace brisklda
