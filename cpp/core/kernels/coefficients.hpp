// The document's side of the update formula, kept current as its tokens move:
//
//   c[k] = (n_dk + alpha_k) / (n_k + sum(eta))
//
// Opening and closing a document touches only the lines of topics that it uses, so neither costs K.
#pragma once

#include "../kernels.hpp"
#include "simd.hpp"

namespace brisklda {
namespace {

constexpr int kMaxBlocks = kMaxTopics / kBlockTopics + 1;

// Room for one entry a topic, the padding topic K, and look_up's reach.
constexpr int padded(int n_topics) { return (n_topics / 64 + 1) * 64; }
constexpr int blocks_of(int n_topics) { return (n_topics + kBlockTopics - 1) / kBlockTopics; }

BRISKLDA_INLINE double sum_of(double (&columns)[kLine]) {
  for (int half = kLine / 2; half > 0; half /= 2) {
    for (int i = 0; i < half; ++i) columns[i] += columns[i + half];
  }
  return columns[0];
}

// n_k + sum(eta) for a vector of topics from k, less a document's own counts.
BRISKLDA_INLINE Floats denominators(const Weights& weights, int k, Ints own) {
  return less_own(weights.totals + k, own, weights.eta_sum);
}

void weigh_topics(int n_topics, const Weights& weights, float* coefficients, double* block_masses) {
  for (int first = 0; first < n_topics; first += kBlockTopics) {
    double columns[kLine] = {};
    const int end = whole_lines(smaller(n_topics, first + kBlockTopics));
    for (int k = first; k < end; k += kWidth) {
      const Floats value = load<Floats>(weights.alpha + k) / denominators(weights, k, Ints{});
      store(coefficients + k, value);
      add_differences(columns + k % kLine, value, Floats{});
    }
    block_masses[first / kBlockTopics] = sum_of(columns);
  }
}

struct Coefficients {
  float* values;
  float* elsewhere;  // n_k + sum(eta), less this document
  int32_t* counts;   // n_dk
  double mass;       // the sum of the values
  double block_masses[kMaxBlocks];
  uint64_t used_lines[kMaxBlocks];

  // Those of an empty document, which is also how close() leaves them.
  void reset(const Round& round) {
    for (int k = 0; k < round.rows.n_topics; k += kLine) restore_line(round.weights, k);
  }

  void open(const Round& round, const Document& document) {
    const Weights& weights = round.weights;
    const int n_blocks = blocks_of(round.rows.n_topics);
    if (!round.placing) {
      for (int i = 0; i < document.length; ++i) ++counts[document.topics[i]];
    }
    mark_lines(round, document, !round.placing);
    mass = 0;
    for (int block = 0; block < n_blocks; ++block) {
      double gains[kLine] = {};
      for_used_lines(block, [&](int k) { open_line(round, k, gains); });
      mass += block_masses[block] = weights.block_masses[block] + sum_of(gains);
    }
  }

  // Moves a token of topic k in (+1) or out (-1).
  template <bool kManyBlocks>
  BRISKLDA_INLINE void add(const float* alpha, int k, int change) {
    const float n_dk = counts[k] += change;
    const float value = (n_dk + alpha[k]) / (elsewhere[k] + n_dk);
    const double gain = double(value) - values[k];
    values[k] = value;
    mass += gain;
    if (kManyBlocks) block_masses[k / kBlockTopics] += gain;
  }

  void close(const Round& round, const Document& document) {
    mark_lines(round, document, true);
    for (int block = 0; block < blocks_of(round.rows.n_topics); ++block) {
      for_used_lines(block, [&](int k) {
        for (int i = k; i < k + kLine; i += kWidth) {
          store(round.shift + i, load<Ints>(round.shift + i) + load<Ints>(counts + i));
          store(counts + i, Ints{});
        }
        restore_line(round.weights, k);
      });
      used_lines[block] = 0;
    }
  }

 private:
  // A long document marks every line without looking. Opening an unused line changes no bit.
  void mark_lines(const Round& round, const Document& document, bool has_topics) {
    const int n_lines = (round.rows.n_topics + kLine - 1) / kLine;
    if (n_lines <= 2 * int64_t(document.length)) {
      for (int line = 0; line < n_lines; line += 64) {
        used_lines[line / 64] = ~uint64_t{0} >> (64 - smaller(64, n_lines - line));
      }
    } else if (has_topics) {
      for (int i = 0; i < document.length; ++i) {
        const int k = document.topics[i];
        used_lines[k / kBlockTopics] |= uint64_t{1} << k / kLine % 64;
      }
    }
  }

  template <class Visit>
  BRISKLDA_INLINE void for_used_lines(int block, Visit visit) const {
    for (uint64_t lines = used_lines[block]; lines; lines &= lines - 1) {
      visit(block * kBlockTopics + __builtin_ctzll(lines) * kLine);
    }
  }

  BRISKLDA_INLINE void open_line(const Round& round, int first, double (&gains)[kLine]) {
    for (int i = 0, k = first; i < kLine; i += kWidth, k += kWidth) {
      const Ints n = load<Ints>(counts + k);
      const Floats n_dk = to_floats(n), others = denominators(round.weights, k, n);
      const Floats value = (n_dk + load<Floats>(round.weights.alpha + k)) / (others + n_dk);
      add_differences(gains + i, value, load<Floats>(values + k));
      store(values + k, value);
      store(elsewhere + k, others);
      store(round.shift + k, load<Ints>(round.shift + k) - n);
    }
  }

  BRISKLDA_INLINE void restore_line(const Weights& weights, int k) {
    for (int i = k; i < k + kLine; i += kWidth) {
      store(values + i, load<Floats>(weights.coefficients + i));
      store(elsewhere + i, denominators(weights, i, Ints{}));
    }
  }
};

}  // namespace
}  // namespace brisklda
