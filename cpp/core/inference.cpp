#include "inference.hpp"

#include <numeric>

#include "dispatch.hpp"
#include "team.hpp"

namespace brisklda {
namespace {

constexpr int64_t kCachedCells = 1 << 19;  // of phi, for each document being sampled
constexpr int64_t kTaskTokens = 1 << 9;

}  // namespace

Inference::Inference(const Table& table, std::span<const double> alpha, std::span<const double> eta)
    : table_(table),
      smoothing_(table, alpha, eta),
      inverse_denominators_(whole_lines(table.n_topics())) {
  for (int k = 0; k < table.n_topics(); ++k) {
    inverse_denominators_[k] = 1 / (table.totals()[k] + smoothing_.eta_sum());
  }
}

void Inference::expected_counts(const Texts& texts, uint64_t seed, int burn_in, int n_samples,
                                int n_threads, double* counts) const {
  const Kernels& kernels = choose_kernels();
  const int n_topics = table_.n_topics();
  std::vector<int64_t> order;
  for (int64_t d = 0; d < texts.size(); ++d) {
    if (texts.length(d) > 0) {
      order.push_back(d);
    } else {
      std::fill_n(counts + d * n_topics, n_topics, 0.0);
    }
  }
  if (order.empty()) return;
  std::sort(order.begin(), order.end(),
            [&](int64_t a, int64_t b) { return texts.length(a) > texts.length(b); });
  // Long rows keep a core busy by themselves, and several documents' would not fit its cache.
  const int n_lanes = std::min<int64_t>(std::clamp(1024 / n_topics, 1, kQueryLanes), order.size());
  std::vector<int64_t> tasks{0};
  for (int64_t i = 1, tokens = 0; i <= std::ssize(order); ++i) {
    tokens += texts.length(order[i - 1]);
    if (i == std::ssize(order) || (i % n_lanes == 0 && tokens >= kTaskTokens)) {
      tasks.push_back(i), tokens = 0;
    }
  }

  const int cached_words = std::min(texts.length(order[0]), kCachedCells / n_topics);
  const InferencePlan plan{
      table_.rows(), smoothing_.weights(), inverse_denominators_.data(), seed, burn_in,
      n_samples,     cached_words};
  std::vector<Buffer<char>> scratches(n_threads);
  run_tasks(n_threads, tasks.size() - 1, [&](int64_t task, int thread) {
    Buffer<char>& scratch = scratches[thread];
    if (!scratch.data())
      scratch = Buffer<char>(n_lanes * kernels.inference_bytes(n_topics, cached_words));
    std::vector<Rank> words[kQueryLanes];
    std::vector<Topic> topics[kQueryLanes];
    for (int64_t first = tasks[task]; first < tasks[task + 1]; first += n_lanes) {
      const int n_queries = std::min<int64_t>(n_lanes, tasks[task + 1] - first);
      Query queries[kQueryLanes];
      for (int j = 0; j < n_queries; ++j) {
        const int64_t d = order[first + j];
        const std::span<const int32_t> tokens =
            texts.tokens.subspan(texts.offsets[d], texts.length(d));
        // Word ids set the order, as ranks vary with how the table was built.
        words[j].assign(tokens.begin(), tokens.end());
        if (!std::is_sorted(tokens.begin(), tokens.end()))
          std::sort(words[j].begin(), words[j].end());
        for (Rank& word : words[j]) word = table_.rank_of(word);
        topics[j].resize(tokens.size());
        queries[j] = {words[j].data(), topics[j].data(), int32_t(tokens.size()),
                      counts + d * n_topics};
      }
      kernels.infer(plan, queries, n_queries, scratch.data());
    }
  });
}

}  // namespace brisklda
