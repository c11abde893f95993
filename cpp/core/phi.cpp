#include "phi.hpp"

#include "team.hpp"

namespace brisklda {

// A task takes few enough words that their cells stay in the cache between its two passes.
void fill_phi(const Table& table, std::span<const double> eta, std::span<const double> denominators,
              std::span<double> phi, int n_threads) {
  const int64_t n_words = table.n_words();
  const int64_t task_words = std::max(256, (1 << 16) / table.n_topics());
  run_tasks(n_threads, (n_words + task_words - 1) / task_words, [&](int64_t task, int) {
    const int64_t first = task * task_words, last = std::min(n_words, first + task_words);
    for (int k = 0; k < table.n_topics(); ++k) {
      double* row = &phi[k * n_words];
      if (eta.size() == 1) {
        std::fill(row + first, row + last, eta[0] / denominators[k]);
      } else {
        for (int64_t word = first; word < last; ++word) row[word] = eta[word] / denominators[k];
      }
    }
    for (int64_t word = first; word < last; ++word) {
      const double prior = eta[eta.size() == 1 ? 0 : word];
      table.for_counts(table.rank_of(word), [&](int k, uint32_t count) {
        phi[k * n_words + word] = (count + prior) / denominators[k];
      });
    }
  });
}

}  // namespace brisklda
