// What the lane kernels share. Documents take each step together, one in each vector lane.
//
//   p(z = k)  is proportional to  c[k] * (n_kw + eta_w)
//   c[k] = (n_dk + alpha_k) / (n_k + sum(eta))
//
// A lane copies its word's row when the word changes, and keeps the copy and c up to date as its
// tokens move. It needs dense rows, and documents under 2^24 tokens, as it counts in floats.
#pragma once

#include "bursts.hpp"
#include "coefficients.hpp"

namespace brisklda {
namespace {

// There is room for kSize topics. Topic kSize is that of a token that is not there, or not placed.
template <int kSize>
class Lanes {
 public:
  static constexpr int kRoom = kSize + kLine;

  // Runs kernel.step(i) for each place in the documents, and then kernel.finish().
  template <class Kernel>
  static BRISKLDA_INLINE void sample(Kernel& kernel, Moves& moves) {
    Lanes& lanes = kernel;
    lanes.tokens_.run(
        lanes.round_, [&](size_t i) __attribute__((always_inline)) { kernel.step(i); },
        [](size_t, Bits words, Bits from, Bits to) { return Move{words, from | to << 16}; }, moves);
    kernel.finish();
    lanes.close_topics();
  }

  void finish() {}

 protected:
  // `size` is the number of topics, rounded up to whole vectors. Only `n_lanes` get counts.
  Lanes(const Round& round, const Document* documents, int n_documents, int size,
        int n_lanes = kWidth)
      : round_(round), size_(size), n_lanes_(n_lanes), tokens_(documents, n_documents, kSize) {
    open_topics();
    tokens_.read(round, 0);
  }

  // Adds to a lane's n_dk, and returns its c[k].
  BRISKLDA_INLINE float count(size_t j, size_t k, float change) {
    const float n_dk = counts_[j].in_document[k] += change;
    return (n_dk + alpha_[k]) / (counts_[j].elsewhere[k] + n_dk);
  }

  // A lane's c, for a vector of topics from k.
  BRISKLDA_INLINE Floats coefficients(size_t j, size_t k) const {
    const Floats n_dk = load<Floats>(counts_[j].in_document + k);
    return (n_dk + load<Floats>(alpha_ + k)) / (load<Floats>(counts_[j].elsewhere + k) + n_dk);
  }

  const Round round_;
  const size_t size_;
  const int n_lanes_;
  Bursts tokens_;

  struct alignas(64) Counts {
    float in_document[kRoom];  // n_dk
    float elsewhere[kRoom];    // n_k + sum(eta), less this document
  };

  void count_topics() {
    const Document* documents = tokens_.documents;
    for (size_t k = 0; k < size_; k += kWidth) {
      for (int j = 0; j < n_lanes_; ++j) store(counted_[j] + k, Ints{});
    }
    if (round_.placing) return;
    const int shortest = documents[kWidth - 1].length;
    for (int i = 0; i < shortest; ++i) {
#pragma GCC unroll 16
      for (int j = 0; j < kWidth; ++j) ++counted_[j][documents[j].topics[i]];
    }
    for (int j = 0; j < kWidth && documents[j].length > shortest; ++j) {
      const Topic* topics = documents[j].topics;
      for (int i = shortest, n = documents[j].length; i < n; ++i) ++counted_[j][topics[i]];
    }
  }

  void open_topics() {
    if (!tokens_.documents[0].whole) count_topics();  // a slice is all segments, or has none
    const Weights weights = round_.weights;
    for (size_t k = 0; k < size_; k += kWidth) {
      store(alpha_ + k, load<Floats>(weights.alpha + k));
      Ints shift = load<Ints>(round_.shift + k);
      for (int j = 0; j < n_lanes_; ++j) {
        const Whole* whole = tokens_.documents[j].whole;
        const Ints present = load<Ints>((whole ? whole->present : counted_[j]) + k);
        shift -= present;
        store(counts_[j].in_document + k, to_floats(present));
        store(counts_[j].elsewhere + k,
              denominators(weights, k, whole ? load<Ints>(whole->frozen + k) : present));
      }
      store(round_.shift + k, shift);
    }
    alpha_[kSize] = 0;
    for (int j = 0; j < n_lanes_; ++j) {
      counts_[j].in_document[kSize] = 0;
      counts_[j].elsewhere[kSize] = __builtin_inff();
    }
  }

  void close_topics() const {
    int32_t* shift = round_.shift;
    for (size_t k = 0; k < size_; k += kWidth) {
      Ints sum{};
      for (int j = 0; j < n_lanes_; ++j) sum += truncated(load<Floats>(counts_[j].in_document + k));
      store(shift + k, load<Ints>(shift + k) + sum);
    }
  }

  Counts counts_[kWidth];
  float alpha_[kRoom];
  alignas(64) int32_t counted_[kWidth][kRoom];  // n_dk, while the documents are opened
};

}  // namespace
}  // namespace brisklda
