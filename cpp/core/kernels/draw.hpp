// Drawing one of n weights in two levels. The weights lie in lines of 16: one random number picks
// a column by its sum, and a second picks the line within that column.
#pragma once

#include "../random.hpp"
#include "shorts.hpp"

namespace brisklda {
namespace {

BRISKLDA_INLINE Floats to_uniforms(Bits bits) { return to_floats(bits >> 8) * kUniformScale; }

BRISKLDA_INLINE Floats uniforms(Bits key_low, Bits key_high, Bits place, uint32_t draw) {
  return to_uniforms(random_bits(key_low, key_high, place, draw));
}

// The two random numbers of each of a document's next 16 tokens.
struct Uniforms {
  float column[kLine];
  float line[kLine];

  BRISKLDA_INLINE void fill(uint64_t key, int32_t first_place) {
    const Bits low = splat<Bits>(uint32_t(key)), high = splat<Bits>(uint32_t(key >> 32));
    for (int i = 0; i < kLine; i += kWidth) {
      const Bits place = (Bits)lane_numbers() + (uint32_t(first_place) + i);
      store(column + i, uniforms(low, high, place, 0));
      store(line + i, uniforms(low, high, place, 1));
    }
  }
};

// Adds weight_at(i), a vector at a time, down the columns. Leaves the running column sums in
// `sums`, and returns their last line. Takes one line even when n is 0.
template <class Weight>
BRISKLDA_INLINE Line add_down_columns(size_t n, float* sums, Weight weight_at) {
  Line columns{};
  size_t i = 0;
#pragma GCC unroll 8
  do {
    for (int p = 0; p < kParts; ++p, i += kWidth) {
      columns.part[p] += weight_at(i);
      store(sums + i, columns.part[p]);
    }
  } while (i < n);
  return columns;
}

// The same, two vectors at a time. Where those are two lines, the last may be one of zeros.
constexpr size_t kPairedStep = 2 * kWidth > kLine ? 2 * kWidth : kLine;

template <class Weight>
BRISKLDA_INLINE Line add_pairs_down_columns(size_t n, float* sums, Weight weights_at) {
  Line columns{};
  size_t i = 0;
  do {
    for (size_t p = 0; p < kPairedStep / kWidth; p += 2, i += 2 * kWidth) {
      const Pair weights = weights_at(i);
      store(sums + i, columns.part[p % kParts] += weights.first);
      store(sums + i + kWidth, columns.part[(p + 1) % kParts] += weights.second);
    }
  } while (i < n);
  return columns;
}

BRISKLDA_INLINE float last_of(const Line& line) { return line.part[kParts - 1][kWidth - 1]; }

// The first column with weight whose running sum passes `target`, or kLine if there is none.
BRISKLDA_INLINE int find_column(const Line& columns, const Line& running, float target) {
  uint32_t passed = 1u << kLine;
  for (int p = 0; p < kParts; ++p) {
    passed |= (greater_bits(running.part[p], splat<Floats>(target)) &
               greater_bits(columns.part[p], Floats{}))
              << p * kWidth;
  }
  return __builtin_ctz(passed);
}

// The index drawn within a column, by bisection without branches on the data.
BRISKLDA_INLINE size_t find_in_column(const float* sums, size_t n, size_t column, float u) {
  size_t last = (n - 1) / kLine * kLine, found = column;
  const float target = u * sums[last + column];
  while (last > kLine) {
    const size_t half = (last + kLine) / (2 * kLine) * kLine;
    found += either<size_t>(sums[found + half - kLine] <= target, half, 0);
    last -= half;
  }
  return found + (sums[found] <= target) * kLine;
}

// The same index for every column. With few lines that is faster than waiting to learn which.
BRISKLDA_INLINE void find_in_columns(const float* sums, size_t n, const Line& columns, float u,
                                     int32_t* found) {
  Ints lines[kParts]{};
  for (size_t i = 0; i + kLine < n; i += kLine) {
    for (int p = 0; p < kParts; ++p) {
      count_at_most(load<Floats>(sums + i + p * kWidth), u * columns.part[p], lines[p]);
    }
  }
  for (int p = 0; p < kParts; ++p) {
    store(found + p * kWidth, lines[p] * kLine + lane_numbers() + p * kWidth);
  }
}

// A whole draw, for weights whose first column is not empty: it takes what rounding leaves over.
BRISKLDA_INLINE int draw_from(const Line& columns, const float* sums, int n, float u_column,
                              float u_line) {
  const Line running = running_sums(columns);
  const int column = find_column(columns, running, u_column * last_of(running)) % kLine;
  return find_in_column(sums, n, column, u_line);
}

int draw(const float* weights, int n, float u_column, float u_line, float* sums) {
  const Line columns = add_down_columns(n, sums, [&](int i) { return load<Floats>(weights + i); });
  return draw_from(columns, sums, n, u_column, u_line);
}

}  // namespace
}  // namespace brisklda
