#include "smoothing.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace brisklda {

Smoothing::Smoothing(const Table& table, std::span<const double> alpha, std::span<const double> eta,
                     double eta_share)
    : alpha_(whole_lines(table.n_topics())),
      remainders_(whole_lines(table.n_topics())),
      totals_(whole_lines(table.n_topics())),
      bounds_(whole_lines(table.n_topics())),
      block_masses_(table.n_topics() / kBlockTopics + 1) {
  const auto in_range = [](double prior) { return prior >= kMinPrior && prior <= kMaxPrior; };
  if (std::ssize(alpha) != table.n_topics() ||
      (eta.size() != 1 && std::ssize(eta) != table.n_words()) ||
      !std::all_of(alpha.begin(), alpha.end(), in_range) ||
      !std::all_of(eta.begin(), eta.end(), in_range) ||
      !(eta_share >= kMinEtaShare && eta_share <= 1)) {
    throw std::invalid_argument("the priors do not fit the table");
  }
  std::copy(alpha.begin(), alpha.end(), alpha_.data());
  std::fill_n(remainders_.data(), whole_lines(table.n_topics()), 1.0f);
  common_eta_ = eta[0];
  eta_sum_ = eta[0] * table.n_words();
  if (eta.size() > 1) {
    eta_sum_ = std::accumulate(eta.begin(), eta.end(), 0.0);
    eta_.resize(eta.size());
    for (size_t word = 0; word < eta.size(); ++word) eta_[table.rank_of(word)] = eta[word];
  }
  eta_sum_ *= eta_share;
}

void Smoothing::scale_words(const Table& table) {
  const std::span<const int32_t> frequencies = table.frequencies();
  scales_.resize(table.most_dense());
  for (size_t rank = 0; rank < scales_.size(); ++rank) {
    const double eta = eta_.empty() ? common_eta_ : eta_[rank];
    const double total = std::max(frequencies[rank], 1) + table.rows().stride * eta;
    int unit = kMaxScaled / total;
    double scale = unit;
    if (unit == 0) {
      for (scale = 1; total * scale > kMaxScaled; scale /= 2) --unit;
      if (-unit > kMaxShift) return scales_.clear();
    }
    const uint16_t whole = eta * scale;
    scales_[rank] = {int16_t(unit), whole, float(eta * scale - whole)};
  }
}

void Smoothing::refresh(const Table& table, const Kernels& kernels) {
  for (int k = 0; k < table.n_topics(); ++k) {
    totals_[k] = std::min<int64_t>(table.totals()[k], INT32_MAX);
    remainders_[k] = table.totals()[k] - totals_[k] + eta_sum_;
  }
  kernels.weigh_topics(table.n_topics(), weights(), bounds_.data(), block_masses_.data());
}

Weights Smoothing::weights() const {
  return {alpha_.data(),  eta_.empty() ? nullptr : eta_.data(),
          common_eta_,    scales_.empty() ? nullptr : scales_.data(),
          totals_.data(), remainders_.data(),
          bounds_.data(), block_masses_.data()};
}

}  // namespace brisklda
