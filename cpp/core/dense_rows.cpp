#include "dense_rows.hpp"

namespace brisklda {
namespace {

// Words of similar rank have similar rows, so one is measured for each so many that came before it.
constexpr Rank kRanksPerProbe = 32;

}  // namespace

Rank cheapest_n_dense(const Table& table, const RowCosts& costs) {
  Rank best = table.rows().n_wide;
  // With wide words, documents are sampled in two parts anyway.
  double gain = best ? 0 : -costs.splitting, best_gain = 0;
  for (Rank first = best, end; first < table.most_dense(); first = end) {
    end = std::min(first + 1 + first / kRanksPerProbe, table.most_dense());
    const Rank probe = first + (end - first) / 2;
    gain += double(end - first) * table.frequencies()[probe] * (table.length(probe) - costs.dense);
    if (gain > best_gain) best_gain = gain, best = end;
  }
  return best;
}

}  // namespace brisklda
