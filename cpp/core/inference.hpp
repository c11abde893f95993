// Topic counts of documents that the table has not seen.
#pragma once

#include "ordering.hpp"
#include "smoothing.hpp"

namespace brisklda {

// A view of a table that no longer changes. Any number of threads may use it at once.
class Inference {
 public:
  Inference(const Table& table, std::span<const double> alpha, std::span<const double> eta);

  // Writes the posterior mean of n_dk, a row a document. A row depends on that document's bag of
  // words alone.
  void expected_counts(const Texts& texts, uint64_t seed, int burn_in, int n_samples, int n_threads,
                       double* counts) const;

  const Table& table() const { return table_; }

 private:
  const Table& table_;
  Smoothing smoothing_;
  Buffer<float> inverse_denominators_;
};

}  // namespace brisklda
