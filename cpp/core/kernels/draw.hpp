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

// Adding it changes nothing, so the compiler leaves the addition out.
constexpr Floats kNothing = -Floats{};

// Adds weight_at(i), a vector at a time, down the columns. Leaves the running column sums in
// `sums`, and returns their last line. Takes one line even when n is 0.
template <class Weight>
BRISKLDA_INLINE Line add_down_columns(size_t n, float* sums, Weight weight_at) {
  Line columns;
  for (Floats& part : columns.part) part = kNothing;
  size_t i = 0;
#pragma GCC unroll 16
  do {
#pragma GCC unroll 4
    for (int p = 0; p < kParts; ++p, i += kWidth) {
      columns.part[p] += weight_at(i);
      store(sums + i, columns.part[p]);
    }
  } while (i < n);
  return columns;
}

// Where overrelaxed draws fall: half way round from a point in the column that holds the old topic,
// which spans from `lower` to `upper`. That keeps each column's probability, and leaves the old one
// as often as it can (Suwa 2023). part_of(x) is a uniform share of x.
template <class V, class Part>
BRISKLDA_INLINE V opposite(V lower, V upper, V total, Part part_of) {
  const V target = lower + part_of(upper - lower) + total / 2;
  return target - (target < total ? V{} : total);
}

// Where a draw falls in each lane. Given `old_columns`, it is overrelaxed; column kColumns lies
// between the last sum and the total.
template <class V, size_t kColumns, class Part>
BRISKLDA_INLINE V targets_among(const V (&running)[kColumns], V total, Part part_of,
                                const Ints* old_columns) {
  if (!old_columns) return part_of(total);
  V lower{}, upper = running[0];
#pragma GCC unroll 32
  for (size_t j = 0; j < kColumns; ++j) {
    const Ints is_past = *old_columns > int(j);
    lower = is_past ? running[j] : lower;
    upper = is_past ? (j + 1 < kColumns ? running[(j + 1) % kColumns] : total) : upper;
  }
  return opposite(lower, upper, total, part_of);
}

// Where a line is one vector, draws are faster one by one than in lanes. Their results are the
// same.
constexpr bool kDrawsTogether = kParts > 1;

// The first level of several draws, one in each lane.
struct Columns {
  uint32_t numbers[kWidth];
  uint32_t targets[kWidth];  // within the column: a float's bits, which compare as the float does
  float totals[kWidth];
};

// columns_of(lane) is the line of a lane's column sums. Their running sums never fall, so a column
// without weight is never drawn.
template <class Address>
BRISKLDA_INLINE void draw_columns(Address columns_of, Floats u_column, Floats u_line,
                                  const Ints* old_columns, Columns& drawn) {
  Floats own[kLine], running[kLine];
#pragma GCC unroll 4
  for (int first = 0; first < kLine; first += 4) {
    Ints four[4];
    load_across([&](int lane) { return columns_of(lane) + first; }, four);
#pragma GCC unroll 4
    for (int j = 0; j < 4; ++j) running[first + j] = own[first + j] = (Floats)four[j];
  }
#pragma GCC unroll 4
  for (int half = 1; half < kLine; half *= 2) {  // as running_sums does
#pragma GCC unroll 16
    for (int j = 0; j < kLine; ++j) {
      if (j & half) running[j] += running[j / half * half - 1];
    }
  }
  const auto part_of = [&](Floats weight) { return u_column * weight; };
  const Floats total = running[kLine - 1];
  const Floats target = targets_among(running, total, part_of, old_columns);
  Ints column{};
#pragma GCC unroll 4
  for (int half = kLine / 2; half > 0; half /= 2) {  // keeps the half that holds the target
    const Ints passed = running[half - 1] <= target;
    column = passed ? column + half : column;
#pragma GCC unroll 8
    for (int j = 0; j < half; ++j) {
      running[j] = passed ? running[half + j] : running[j];
      own[j] = passed ? own[half + j] : own[j];
    }
  }
  store(drawn.numbers, column);
  store(drawn.targets, u_line * own[0]);
  store(drawn.totals, total);
  keep_in_memory(drawn);
}

// The index drawn within a column of kLines lines.
template <size_t kLines>
BRISKLDA_INLINE size_t find_in_short_column(const float* sums, size_t column, uint32_t target) {
  size_t line = kLines - 1;
#pragma GCC unroll 8
  for (size_t i = 0; i + 1 < kLines; ++i)
    line -= target < load<uint32_t>(sums + column + i * kLine);
  return column + line * kLine;
}

// The same for n weights in all. It halves the column until one line is left.
BRISKLDA_INLINE size_t find_in_column(const float* sums, size_t n, size_t column, uint32_t target) {
  for (size_t n_lines = (n + kLine - 1) / kLine; n_lines > 1; n_lines -= n_lines / 2) {
    const size_t upper = column + n_lines / 2 * kLine;
    column = either(target < load<uint32_t>(sums + upper - kLine), column, upper);
  }
  return column;
}

constexpr int kPlain = -1;  // in place of an old column: the draw is not overrelaxed

struct Drawn {
  int index;  // -1 for the rest
  float total;
  // With few lines, the index in its own column and -1 in the rest. It is known sooner.
  Ints in_column[kParts];
};

// One draw by itself, with the result that it has in a lane. With few lines, searching every column
// is faster than waiting to learn which. `rest` is the weight of one more column, numbered kLine.
BRISKLDA_INLINE Drawn draw_from(const Line& columns, const float* sums, size_t n, float u_column,
                                float u_line, int old_column = kPlain, float rest = -0.0f) {
  const bool is_short = n <= 8 * kLine;
  uint32_t found[kLine + 1], passed = 1u << kLine;
  const Line running = running_sums(columns);
  const Floats total = splat<Floats>(running.part[kParts - 1][kWidth - 1]) + rest;
  const auto part_of = [&](auto weight) { return u_column * weight; };
  Floats target = part_of(total);
  if (__builtin_expect(old_column != kPlain, 0)) {
    float edges[kLine + 2];
    edges[0] = 0, edges[kLine + 1] = total[0];
    store_line(edges + 1, running);
    target = opposite(splat<Floats>(edges[old_column]), splat<Floats>(edges[old_column + 1]), total,
                      part_of);
  }
  Drawn drawn{0, total[0], {}};
#pragma GCC unroll 4
  for (int p = 0; p < kParts; ++p) {
    const Floats targets = u_line * columns.part[p];
    Ints indices = lane_numbers() + p * kWidth;
    for (size_t i = 0; is_short && i + kLine < n; i += kLine) {
      const Ints next = lane_numbers() + int(i + kLine + p * kWidth);
      indices = load<Floats>(sums + i + p * kWidth) <= targets ? next : indices;
    }
    store(found + p * kWidth, is_short ? indices : (Ints)targets);
    passed |= greater_bits(running.part[p], target) << p * kWidth;
    const Floats before =
        (Floats)shift_in(p ? (Bits)running.part[p - 1] : Bits{}, (Bits)running.part[p]);
    drawn.in_column[p] = indices | (before > target) | (running.part[p] <= target);
  }
  const size_t column = __builtin_ctz(passed);
  found[kLine] = -1;
  drawn.index =
      is_short || column == kLine ? found[column] : find_in_column(sums, n, column, found[column]);
  return drawn;
}

int draw(const float* weights, int n, float u_column, float u_line, float* sums) {
  const Line columns = add_down_columns(n, sums, [&](int i) { return load<Floats>(weights + i); });
  return draw_from(columns, sums, n, u_column, u_line).index;
}

}  // namespace
}  // namespace brisklda
