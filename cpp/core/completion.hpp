// The two steps of document completion on either side of inference: dealing and scoring tokens.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ordering.hpp"

namespace brisklda {

// The tokens, with each document in a random order that depends on its bag of words alone.
std::vector<int32_t> shuffle_by_content(const Texts& texts);

// n_kw in compressed rows, one for each word.
struct WordRows {
  std::span<const int32_t> counts, topics;
  std::span<const int64_t> starts;
};

// Each document's sum over its tokens of log sum_k weight_dk * (n_kw + eta_w).
// `eta` has one value, or one for each word.
std::vector<double> log_mixtures(const Texts& texts, std::span<const double> weights,
                                 const WordRows& rows, std::span<const double> eta);

}  // namespace brisklda
