// Histograms of counts, and the Dirichlet-multinomial sums over them that the likelihood and the
// learning of priors need. Histograms are exact, so neither depends on how the work was divided.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "table.hpp"

namespace brisklda {

// In `group`, the count `value` occurs `times` times.
struct Bin {
  int64_t group, value, times;
};
using Histogram = std::vector<Bin>;  // sorted by group, then value; no value is 0

// Counts small values in an array, and lists the few large ones.
class alignas(64) Tally {
 public:
  Tally(int n_groups, int64_t n_tokens);

  void add(int group, uint32_t value) {
    if (value < width_) {
      ++small_[size_t{value} * n_groups_ + group];
    } else {
      large_.push_back({group, value, 1});
    }
  }

  static Histogram combine(std::span<const Tally> tallies);

 private:
  uint32_t n_groups_, width_;
  std::vector<int64_t> small_;
  Histogram large_;
};

// Sorts bins, and joins those of one group and value.
Histogram tidy(Histogram bins);

// Of every n_kw above zero, as one group. Words with no room are left out, as they cannot change.
Histogram word_histogram(const Table& table, int n_threads);

// The sum over the bins of times * log(Gamma(prior + value) / Gamma(prior)), by the group's prior.
double log_rising_sum(std::span<const Bin> bins, std::span<const double> priors);

// Steps of Minka's (2000) fixed point for a Dirichlet's parameters, given histograms of the draws'
// counts and of their sizes. Each parameter stands for `copies` equal ones.
std::vector<double> learn_prior(std::vector<double> prior, int64_t copies,
                                std::span<const Bin> counts, std::span<const Bin> sizes,
                                int n_steps, double floor, double ceiling);

}  // namespace brisklda
