#include "assignments.hpp"

#include <stdexcept>
#include <utility>

#include "team.hpp"

namespace brisklda {

// Calls visit(position in the buffers, index in texts.tokens, rank), in parallel.
template <class Visit>
void Assignments::for_tokens(const Texts& texts, int64_t first, int64_t last, Visit visit) const {
  const std::vector<int64_t> bounds = batches_of(texts, first, last, TokenSorter::kBatchTokens);
  std::vector<TokenSorter> sorters(n_threads_);
  run_tasks(n_threads_, bounds.size() - 1, [&](int64_t batch, int thread) {
    sorters[thread].sort(table_, texts, bounds[batch], bounds[batch + 1], schedule_.positions,
                         visit);
  });
}

Assignments::Assignments(const Table& table, const Schedule& schedule, const Texts& texts,
                         std::span<uint8_t> memory, int n_threads)
    : table_(table),
      schedule_(schedule),
      packed_(table, schedule.n_tokens(), memory),
      n_threads_(n_threads) {
  for_tokens(texts, 0, texts.size(), [packed = packed_](int64_t position, int64_t, Rank rank) {
    packed.write_rank(position, rank);
  });
  check_frequencies();
}

void Assignments::check_frequencies() const {
  constexpr int64_t kTokensPerCounter = 16;  // so that the threads' counters stay small
  const int n_threads = std::min<int64_t>(
      n_threads_, 1 + schedule_.n_tokens() / (kTokensPerCounter * table_.n_words()));
  std::vector<std::vector<int64_t>> counters(n_threads, std::vector<int64_t>(table_.n_words()));
  run_tasks(n_threads, n_threads, [&](int64_t task, int) {
    const int64_t first = schedule_.n_tokens() * task / n_threads;
    int64_t* frequencies = counters[task].data();
    packed_.for_ranks(first, schedule_.n_tokens() * (task + 1) / n_threads - first,
                      [&](Rank rank) { ++frequencies[rank]; });
  });
  for (Rank rank = 0; rank < table_.n_words(); ++rank) {
    int64_t frequency = 0;
    for (const auto& frequencies : counters) frequency += frequencies[rank];
    if (frequency > table_.room(rank)) {
      throw std::invalid_argument("the corpus's word counts do not match its tokens");
    }
  }
}

void Assignments::set_topics(const Texts& texts, int64_t first, int64_t last,
                             std::span<const Topic> topics) {
  if (!topics.empty() && *std::max_element(topics.begin(), topics.end()) >= table_.n_topics()) {
    throw std::invalid_argument("an assignment names a topic that the model does not have");
  }
  for_tokens(texts, first, last, [&](int64_t position, int64_t index, Rank) {
    packed_.write_topics(position, 1, &topics[index - texts.offsets[first]]);
  });
}

void Assignments::get_topics(const Texts& texts, int64_t first, int64_t last,
                             std::span<Topic> topics) const {
  for_tokens(texts, first, last, [&](int64_t position, int64_t index, Rank) {
    packed_.for_topics(position, 1, [&](Topic k) { topics[index - texts.offsets[first]] = k; });
  });
}

void Assignments::get_unordered_topics(const Texts& texts, int64_t first, int64_t last,
                                       std::span<Topic> topics) const {
  for (int64_t d = first; d < last; ++d) {
    if (schedule_.positions[d] < 0) continue;
    Topic* to = &topics[texts.offsets[d] - texts.offsets[first]];
    packed_.for_topics(schedule_.positions[d], texts.length(d), [&](Topic k) { *to++ = k; });
  }
}

Histogram Assignments::histogram() const {
  const int n_topics = table_.n_topics();
  const int64_t n_documents = schedule_.documents.size();
  const int64_t n_tasks = std::min<int64_t>(n_threads_, 1 + schedule_.n_tokens() / (1 << 16));
  std::vector<Tally> tallies;
  for (int task = 0; task < n_tasks; ++task) tallies.emplace_back(n_topics, schedule_.n_tokens());
  run_tasks(n_threads_, n_tasks, [&](int64_t task, int) {
    Tally& tally = tallies[task];
    const Buffer<int32_t> counts(n_topics);
    for (int64_t i = n_documents * task / n_tasks; i < n_documents * (task + 1) / n_tasks; ++i) {
      const int64_t first = schedule_.document_tokens[i];
      const int64_t length = schedule_.document_tokens[i + 1] - first;
      packed_.for_topics(first, length, [&](Topic topic) { ++counts[topic]; });
      if (length < n_topics) {
        packed_.for_topics(first, length,
                           [&](Topic k) { tally.add(k, std::exchange(counts[k], 0)); });
      } else {
        for (int topic = 0; topic < n_topics; ++topic) {
          tally.add(topic, std::exchange(counts[topic], 0));
        }
      }
    }
  });
  return Tally::combine(tallies);
}

Slice Assignments::open(int64_t number, SliceTokens& tokens) const {
  const int64_t* starts = &schedule_.document_tokens[schedule_.slice_documents[number]];
  const int64_t n = schedule_.tokens_in_slice(number);
  packed_.prefetch(starts[0], std::min<int64_t>(n, 1 << 11));
  if (std::ssize(tokens.words) < n + kLine) {  // kernels read a line ahead
    tokens.words.resize(n + kLine);
    tokens.topics.resize(n + kLine);
  }
  packed_.read(starts[0], n, tokens.words.data(), tokens.topics.data());
  Slice slice;
  slice.size = schedule_.slice_documents[number + 1] - schedule_.slice_documents[number];
  for (int j = 0; j < slice.size; ++j) {
    const int64_t at = starts[j] - starts[0];
    slice.documents[j] = {&tokens.words[at], &tokens.topics[at], int32_t(starts[j + 1] - starts[j]),
                          0, nullptr};
  }
  return slice;
}

void Assignments::close(int64_t number, const SliceTokens& tokens) const {
  packed_.write_topics(schedule_.first_token_of_slice(number), schedule_.tokens_in_slice(number),
                       tokens.topics.data());
}

}  // namespace brisklda
