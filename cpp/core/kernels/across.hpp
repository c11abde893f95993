// The lane kernel for the fewest topics. A vector holds one topic of every document, so a step is
// the plain loop over the topics, and no lane is ever touched by itself.
#pragma once

#include "lanes.hpp"

namespace brisklda {
namespace {

// kSize is the number of topics, rounded up to a multiple of 4.
template <int kSize>
class Across : public Lanes<whole_lines(kSize)> {
  static constexpr int kStride = whole_lines(kSize);
  using Base = Lanes<kStride>;

 public:
  Across(const Round& round, const Document* documents, int n_documents)
      : Base(round, documents, n_documents, kStride) {
    for (int k = 0; k < kSize; k += 4) {
      Ints n_dk[4], elsewhere[4];
      load_across([&](int j) { return counts_[j].in_document + k; }, n_dk);
      load_across([&](int j) { return counts_[j].elsewhere + k; }, elsewhere);
      for (int m = 0; m < 4; ++m)
        topics_[k + m] = {(Floats)n_dk[m], Floats{}, (Floats)elsewhere[m]};
    }
  }

  BRISKLDA_INLINE void step(size_t i) {
    Bursts::Step& tokens = tokens_.at(i);
    const bool is_wide = lane_bits(load<Ints>(tokens.words) < int(round_.rows.n_wide));
    Floats running[kSize];
    is_wide ? weigh<true>(i, running) : weigh<false>(i, running);
    const Floats total = running[kSize - 1], u = to_uniforms(tokens_.bits(i, 0));
    const auto part_of = [&](Floats weight) { return u * weight; };
    const Ints old = load<Ints>(tokens.old);
    const Floats target =
        targets_among(running, total, part_of, round_.overrelaxed ? &old : nullptr);
    Ints passed[4] = {};
#pragma GCC unroll 32
    for (int k = 0; k + 1 < kSize; ++k)
      passed[k % 4] = count_at_most(passed[k % 4], running[k], target);
    const Ints drawn = passed[0] + passed[1] + (passed[2] + passed[3]);
    store(tokens.drawn, drawn);
    pending_ = tokens_.present(i) ? drawn : -1;
  }

  void finish() {
    for (int k = 0; k < kSize; ++k) {
      const Floats n_dk = add_where_equal(topics_[k].n_dk, 1, pending_, splat<Ints>(k));
      for (int j = 0; j < kWidth; ++j) counts_[j].in_document[k] = n_dk[j];
    }
  }

 private:
  using Base::counts_;
  using Base::round_;
  using Base::tokens_;

  // Puts the last tokens back, takes these out, and adds up their weights.
  template <bool kWide>
  BRISKLDA_INLINE void weigh(size_t i, Floats* running) {
    static constexpr uint16_t kZeros[kStride] = {};
    const Bursts::Step& tokens = tokens_.at(i);
    const Ints old = load<Ints>(tokens.old), last = pending_;
    const Floats eta = etas_of(round_.weights, load<Ints>(tokens.words));
    const uint32_t fresh = tokens.fresh;
    const uint16_t* low = round_.rows.low;
    Ints lower[kStride / 8][4], upper[kStride / 8][4] = {};
#pragma GCC unroll 16
    for (int j = 0; j < kWidth; ++j)
      __builtin_prefetch(low + size_t{tokens_.at(i + kLookAhead).words[j]} * kStride);
#pragma GCC unroll 16
    for (int k = 0; k < kSize; k += 8) {
      load_across([&](int j) { return low + size_t{tokens.words[j]} * kStride + k; }, lower[k / 8]);
      if (kWide)
        load_across(
            [&](int j) {
              const uint16_t* row = high_row(round_.rows, tokens.words[j]);
              return (row ? row : kZeros) + k;
            },
            upper[k / 8]);
    }
    Floats total = kNothing;
    Ints topic{};
    keep_in_memory(topics_);
#pragma GCC unroll 32
    for (int k = 0; k < kSize; ++k, topic += 1) {
      keep_in_register(topic);
      Counts& at = topics_[k];
      const auto half = [&](const Ints(&pairs)[4]) {
        return (Bits)pairs[k / 2 % 4] >> k % 2 * 16 & 0xFFFF;
      };
      const Floats frozen = to_floats(half(lower[k / 8]) | half(upper[k / 8]) << 16);
      const Floats n_dk = at.n_dk =
          add_where_equal(add_where_equal(at.n_dk, -1, old, topic), 1, last, topic);
      const Floats n_kw = at.n_kw = add_where_equal(
          in_lanes(fresh, frozen, add_where_equal(at.n_kw, 1, last, topic)), -1, old, topic);
      running[k] = total += (n_dk + this->alpha_[k]) * (n_kw + eta) / (at.elsewhere + n_dk);
    }
    keep_in_memory(topics_);
  }

  struct Counts {
    Floats n_dk, n_kw, elsewhere;
  } topics_[kSize];
  Ints pending_ = splat<Ints>(-1);  // the topics last drawn, which are not counted yet
};

}  // namespace
}  // namespace brisklda
