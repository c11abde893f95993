#include "pseudo_counts.hpp"

#include <cmath>
#include <numeric>
#include <stdexcept>

#include "team.hpp"

namespace brisklda {
namespace {

constexpr int64_t kTaskTokens = 1 << 11;

// The sum of term(k) in four strands, so that the additions need not wait for one another.
template <class Term>
double sum_over(int n_topics, Term term) {
  double strands[4] = {};
  int k = 0;
  for (; k + 4 <= n_topics; k += 4) {
    for (int j = 0; j < 4; ++j) strands[j] += term(k + j);
  }
  for (; k < n_topics; ++k) strands[0] += term(k);
  return (strands[0] + strands[1]) + (strands[2] + strands[3]);
}

// Takes one document at a time. Tokens of one word have the same shares, so each word has one row.
class Solver {
 public:
  Solver(const Table& table, const PseudoCountPlan& plan, std::span<const double> scales)
      : table_(table), plan_(plan), scales_(scales), n_topics_(table.n_topics()) {}

  void infer(std::span<const int32_t> tokens, double* counts) {
    load(tokens);
    std::fill_n(counts, n_topics_, 0.0);
    for (int i = 0; i < plan_.max_passes; ++i) {
      if (pass(counts) < plan_.tolerance) break;
    }
  }

 private:
  void load(std::span<const int32_t> tokens) {
    words_.assign(tokens.begin(), tokens.end());
    std::sort(words_.begin(), words_.end());
    repeats_.clear();
    for (size_t i = 0; i < words_.size(); ++i) {
      if (i == 0 || words_[i] != words_[i - 1]) repeats_.push_back(0);
      ++repeats_.back();
    }
    words_.erase(std::unique(words_.begin(), words_.end()), words_.end());
    phi_.resize(words_.size() * n_topics_);
    shares_.assign(phi_.size(), 0.0);
    weights_.resize(n_topics_);
    for (size_t i = 0; i < words_.size(); ++i) {
      const Rank rank = table_.rank_of(words_[i]);
      const double eta = plan_.eta[plan_.eta.size() == 1 ? 0 : words_[i]];
      double* phi = &phi_[i * n_topics_];
      for (int k = 0; k < n_topics_; ++k) phi[k] = eta * scales_[k];
      table_.for_counts(rank, [&](int k, uint32_t count) { phi[k] = (count + eta) * scales_[k]; });
    }
  }

  // Returns how far the shares moved.
  double pass(double* __restrict counts) {
    before_.assign(counts, counts + n_topics_);
    std::fill_n(counts, n_topics_, 0.0);
    const double *before = before_.data(), *alpha = plan_.alpha.data();
    double* __restrict weights = weights_.data();
    double change = 0;
    for (size_t i = 0; i < words_.size(); ++i) {
      const double *phi = &phi_[i * n_topics_], repeats = repeats_[i];
      double* __restrict shares = &shares_[i * n_topics_];
      for (int k = 0; k < n_topics_; ++k) weights[k] = phi[k] * (before[k] - shares[k] + alpha[k]);
      const double scale = 1 / sum_over(n_topics_, [&](int k) { return weights[k]; });
      // Once past the tolerance, the rest of the change cannot matter.
      if (change < plan_.tolerance) {
        const auto move = [&](int k) { return std::abs(weights[k] * scale - shares[k]); };
        change += repeats * sum_over(n_topics_, move);
      }
      for (int k = 0; k < n_topics_; ++k) {
        shares[k] = weights[k] * scale;
        counts[k] += repeats * shares[k];
      }
    }
    return change;
  }

  const Table& table_;
  const PseudoCountPlan& plan_;
  std::span<const double> scales_;  // 1 / (n_k + sum(eta))
  int n_topics_;
  std::vector<int32_t> words_, repeats_;
  std::vector<double> phi_, shares_, before_, weights_;
};

}  // namespace

void pseudo_counts(const Table& table, const PseudoCountPlan& plan, const Texts& texts,
                   int n_threads, double* counts) {
  const int n_topics = table.n_topics();
  const bool common_eta = plan.eta.size() == 1;
  if (std::ssize(plan.alpha) != n_topics ||
      (!common_eta && std::ssize(plan.eta) != table.n_words())) {
    throw std::invalid_argument("the priors do not fit the table");
  }
  if (texts.size() == 0) return;
  const double eta_sum = common_eta ? plan.eta[0] * table.n_words()
                                    : std::accumulate(plan.eta.begin(), plan.eta.end(), 0.0);
  std::vector<double> scales(n_topics);
  for (int k = 0; k < n_topics; ++k) scales[k] = 1 / (table.totals()[k] + eta_sum);

  const std::vector<int64_t> tasks = batches_of(texts, 0, texts.size(), kTaskTokens);
  run_tasks(n_threads, tasks.size() - 1, [&](int64_t task, int) {
    Solver solver(table, plan, scales);
    for (int64_t d = tasks[task]; d < tasks[task + 1]; ++d) {
      solver.infer(texts.tokens.subspan(texts.offsets[d], texts.length(d)), counts + d * n_topics);
    }
  });
}

}  // namespace brisklda
