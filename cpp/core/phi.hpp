// The topics' word probabilities: phi_kw = (n_kw + eta_w) / (n_k + sum(eta)).
#pragma once

#include <span>

#include "table.hpp"

namespace brisklda {

// Fills `phi`, K rows of V. `eta` has one value, or one for each word id.
void fill_phi(const Table& table, std::span<const double> eta, std::span<const double> denominators,
              std::span<double> phi, int n_threads);

}  // namespace brisklda
