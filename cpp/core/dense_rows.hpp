// How many of the commonest words are worth a dense row. A dense row costs the same whatever it
// holds, and a sparse one by its length, which falls as a chain converges.
#pragma once

#include "table.hpp"

namespace brisklda {

struct RowCosts {
  double dense;      // of a token, as the length of a sparse row that costs as much
  double splitting;  // of sampling every document in two parts, in tokens times that length
};

// It follows from the counts alone, so a restored chain goes on as it would have.
Rank cheapest_n_dense(const Table& table, const RowCosts& costs);

}  // namespace brisklda
