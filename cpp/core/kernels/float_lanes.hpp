// The lane kernel for dozens of topics. Each token's weights are added up afresh, in floats, along
// its word's row.
#pragma once

#include "lanes.hpp"

namespace brisklda {
namespace {

// kSize is the number of topics, rounded up to whole vectors.
template <int kSize>
class FloatLanes : public Lanes<kSize> {
 public:
  FloatLanes(const Round& round, const Document* documents, int n_documents)
      : Lanes<kSize>(round, documents, n_documents, kSize,
                     2 * n_documents <= kWidth ? n_documents : kWidth) {
    for (int j = 0; j < n_lanes_; ++j) {
      for (int k = 0; k < kSize; k += kWidth) store(lanes_[j].c + k, this->coefficients(j, k));
      lanes_[j].n_kw[kSize] = 0;
    }
    take_out(0, n_lanes_);
  }

  BRISKLDA_INLINE void step(size_t i) {
    store(step_.etas, etas_of(round_.weights, load<Ints>(tokens_.at(i).words)));
    store(step_.present, tokens_.present(i) ? 1.0f : Floats{});
    store(step_.repeats, tokens_.repeats(i + 1) ? 1.0f : Floats{});
    for (int n = 0; n < 2; ++n) store(step_.uniforms[n], to_uniforms(tokens_.bits(i, n)));
    keep_in_memory(step_);
    if (n_lanes_ < kWidth) return draw_each(i, n_lanes_);
    kDrawsTogether ? draw_together(i) : draw_each(i, kWidth);
  }

 private:
  using Lanes<kSize>::kRoom;
  using Lanes<kSize>::n_lanes_;
  using Lanes<kSize>::round_;
  using Lanes<kSize>::tokens_;
  static constexpr int kSums = whole_lines(kSize);

  struct alignas(64) Lane {
    float c[kRoom];
    float n_kw[kRoom];
    float sums[kSums];
  };

  BRISKLDA_INLINE Line weigh(size_t i, size_t j, float* sums) const {
    const Lane& lane = lanes_[j];
    const uint16_t* wanted = low_row(round_.rows, tokens_.at(i + kLookAhead).words[j]);
    const Floats eta = splat<Floats>(step_.etas[j]);
    return add_down_columns(kSize, sums, [&](size_t k) {
      if (k % (2 * kLine) == 0) __builtin_prefetch(wanted + k);
      return k < kSize ? load<Floats>(lane.c + k) * (load<Floats>(lane.n_kw + k) + eta) : kNothing;
    });
  }

  BRISKLDA_INLINE void draw_each(size_t i, int n) {
    Bursts::Step& tokens = tokens_.at(i);
    const bool overrelaxed = round_.overrelaxed;
#pragma GCC unroll 1
    for (int j = 0; j < n; ++j) {
      alignas(64) float sums[kSums];
      tokens.drawn[j] =
          draw_from(weigh(i, j, sums), sums, kSize, step_.uniforms[0][j], step_.uniforms[1][j],
                    overrelaxed ? int(tokens.old[j] % kLine) : kPlain)
              .index;
    }
    take_out(i + 1, n);
    put_back(i, n);
  }

  BRISKLDA_INLINE void draw_together(size_t i) {
    Bursts::Step& tokens = tokens_.at(i);
#pragma GCC unroll 16
    for (int j = 0; j < kWidth; ++j) weigh(i, j, lanes_[j].sums);
    keep_in_memory(lanes_);
    const Ints old_columns = load<Ints>(tokens.old) & (kLine - 1);
    Columns columns;
    draw_columns([&](int j) { return lanes_[j].sums + kSums - kLine; },
                 load<Floats>(step_.uniforms[0]), load<Floats>(step_.uniforms[1]),
                 round_.overrelaxed ? &old_columns : nullptr, columns);
    take_out(i + 1, kWidth);  // does not wait for the columns
#pragma GCC unroll 16
    for (int j = 0; j < kWidth; ++j) {
      tokens.drawn[j] = find_in_short_column<kSums / kLine>(lanes_[j].sums, columns.numbers[j],
                                                            columns.targets[j]);
    }
    put_back(i, kWidth);
  }

  BRISKLDA_INLINE void take_out(size_t i, int n) {
    const Bursts::Step& next = tokens_.at(i);
    for_lanes(next.fresh & ((1u << n) - 1), [&](size_t j) __attribute__((always_inline)) {
      read_grid_row<kSize>(round_.rows, next.words[j], [&](size_t k, Ints n_kw) {
        store(lanes_[j].n_kw + k, to_floats(n_kw));
      });
    });
#pragma GCC unroll 16
    for (int j = 0; j < n; ++j) add(j, next.old[j], -1, -1);
  }

  BRISKLDA_INLINE void put_back(size_t i, int n) {
    const uint32_t* drawn = tokens_.at(i).drawn;
#pragma GCC unroll 16
    for (int j = 0; j < n; ++j) add(j, drawn[j], step_.present[j], step_.repeats[j]);
  }

  BRISKLDA_INLINE void add(size_t j, size_t k, float to_document, float to_word) {
    lanes_[j].c[k] = this->count(j, k, to_document);
    lanes_[j].n_kw[k] += to_word;
  }

  Lane lanes_[kWidth];
  struct alignas(64) {
    float etas[kWidth], uniforms[2][kWidth];
    float present[kWidth];  // 1 where there is a token
    float repeats[kWidth];  // 1 where the next token has the same word
  } step_;
};

}  // namespace
}  // namespace brisklda
