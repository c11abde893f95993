#include "statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>
#include <tuple>

#include "team.hpp"

namespace brisklda {
namespace {

// The C library's logarithm varies with the processor in its last bit, and learned priors must not.
double portable_log(double x) {
  int exponent;
  const double fraction = std::frexp(x, &exponent) * std::numbers::sqrt2;
  const double s = (fraction - 1) / (fraction + 1);
  double series = 0;
  for (int odd = 21; odd > 0; odd -= 2) series = series * (s * s) + 1.0 / odd;
  return 2 * s * series + (exponent - 0.5) * std::numbers::ln2;
}

double digamma(double x) {
  double below = 0;
  for (; x < 16; x += 1) below += 1 / x;
  const double y = 1 / (x * x);
  return portable_log(x) - 0.5 / x - y * (1. / 12 - y * (1. / 120 - y * (1. / 252 - y / 240))) -
         below;
}

// Adds times * (digamma(prior + value) - digamma(prior)) to the sum of each bin's group.
void add_digamma_gains(std::span<const Bin> bins, std::span<const double> priors,
                       std::span<double> sums) {
  int64_t group = -1, value = 0;
  double gain = 0;
  for (const Bin& bin : bins) {
    if (bin.group != group) group = bin.group, value = 0, gain = 0;
    const double prior = priors[group];
    if (bin.value - value > 32) {
      gain = digamma(prior + bin.value) - digamma(prior);
      value = bin.value;
    }
    for (; value < bin.value; ++value) gain += 1 / (prior + value);
    sums[group] += bin.times * gain;
  }
}

void check_groups(std::span<const Bin> bins, size_t n_groups) {
  for (const Bin& bin : bins) {
    if (uint64_t(bin.group) >= n_groups) throw std::invalid_argument("a bin has no prior");
  }
}

}  // namespace

Tally::Tally(int n_groups, int64_t n_tokens)
    : n_groups_(n_groups),
      width_(std::clamp<int64_t>(std::min<int64_t>(n_tokens / 32, 1 << 16) / n_groups, 8, 1024)),
      small_(size_t{width_} * n_groups) {}

Histogram Tally::combine(std::span<const Tally> tallies) {
  Histogram bins, large;
  const Tally& first = tallies.front();
  for (uint32_t group = 0; group < first.n_groups_; ++group) {
    for (uint32_t value = 1; value < first.width_; ++value) {
      int64_t times = 0;
      for (const Tally& tally : tallies) times += tally.small_[value * first.n_groups_ + group];
      if (times) bins.push_back({group, value, times});
    }
  }
  for (const Tally& tally : tallies)
    bins.insert(bins.end(), tally.large_.begin(), tally.large_.end());
  return tidy(std::move(bins));
}

Histogram tidy(Histogram bins) {
  const auto before = [](const Bin& a, const Bin& b) {
    return std::tie(a.group, a.value) < std::tie(b.group, b.value);
  };
  const auto rest = std::is_sorted_until(bins.begin(), bins.end(), before);
  std::sort(rest, bins.end(), before);
  std::inplace_merge(bins.begin(), rest, bins.end(), before);
  Histogram joined;
  for (const Bin& bin : bins) {
    if (!joined.empty() && !before(joined.back(), bin)) {
      joined.back().times += bin.times;
    } else {
      joined.push_back(bin);
    }
  }
  return joined;
}

Histogram word_histogram(const Table& table, int n_threads) {
  constexpr int64_t kTaskWords = 2048;
  std::vector<Tally> tallies(n_threads, Tally(1, table.n_words() * 32));
  run_tasks(n_threads, (table.n_words() + kTaskWords - 1) / kTaskWords,
            [&](int64_t task, int thread) {
              const int64_t end = std::min(table.n_words(), (task + 1) * kTaskWords);
              for (Rank rank = task * kTaskWords; rank < end; ++rank) {
                if (table.room(rank) == 0) continue;
                table.for_counts(rank, [&](int, uint32_t count) { tallies[thread].add(0, count); });
              }
            });
  return Tally::combine(tallies);
}

double log_rising_sum(std::span<const Bin> bins, std::span<const double> priors) {
  check_groups(bins, priors.size());
  double sum = 0, prior = 0, at_zero = 0;
  for (const Bin& bin : bins) {
    if (priors[bin.group] != prior) at_zero = std::lgamma(prior = priors[bin.group]);
    sum += bin.times * (std::lgamma(prior + bin.value) - at_zero);
  }
  return sum;
}

std::vector<double> learn_prior(std::vector<double> prior, int64_t copies,
                                std::span<const Bin> counts, std::span<const Bin> sizes,
                                int n_steps, double floor, double ceiling) {
  check_groups(counts, prior.size());
  check_groups(sizes, 1);
  for (int step = 0; step < n_steps && !sizes.empty(); ++step) {
    const double total = copies * std::accumulate(prior.begin(), prior.end(), 0.0);
    std::vector<double> gains(prior.size());
    double total_gain = 0;
    add_digamma_gains(counts, prior, gains);
    add_digamma_gains(sizes, {&total, 1}, {&total_gain, 1});
    for (size_t i = 0; i < prior.size(); ++i) {
      prior[i] = std::clamp(prior[i] * gains[i] / (copies * total_gain), floor, ceiling);
    }
  }
  return prior;
}

}  // namespace brisklda
