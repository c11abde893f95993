// Inference by iterated pseudo-counts, in its first-order form (Buntine 2009, section 3.3). Each
// token i has shares q_ik in place of a topic, and a pass sets them all at once:
//
//     q_ik  ∝  phi_k[w_i] * (sum_j q_jk - q_ik + alpha_k)
#pragma once

#include "ordering.hpp"

namespace brisklda {

struct PseudoCountPlan {
  std::span<const double> alpha;  // one a topic
  std::span<const double> eta;    // one, or one a word id
  int max_passes;
  double tolerance;  // a document is done once a pass changes its shares by less, in all
};

// Writes sum_j q_jk, a row a document. Shares start at zero, and nothing is random.
void pseudo_counts(const Table& table, const PseudoCountPlan& plan, const Texts& texts,
                   int n_threads, double* counts);

}  // namespace brisklda
