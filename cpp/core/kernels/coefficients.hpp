// The document's side of the update formula, kept current as its tokens move:
//
//   c[k] = (n_dk + alpha_k) / (n_k + sum(eta))
//
// It is stored rounded up to 16 bits, which makes looking it up four times as cheap. The sampler
// undoes the rounding by rejection, so its draws stay exact.
//
// Opening and closing a document touches only the lines of topics that it uses, so neither costs K.
#pragma once

#include "../kernels.hpp"
#include "shorts.hpp"

namespace brisklda {
namespace {

constexpr int kMaxBlocks = kMaxTopics / kBlockTopics + 1;

constexpr int blocks_of(int n_topics) { return (n_topics + kBlockTopics - 1) / kBlockTopics; }

// n_k + sum(eta) for a vector of topics from k, less a document's own counts.
BRISKLDA_INLINE Floats denominators(const Weights& weights, int k, Ints own) {
  return to_floats(load<Ints>(weights.totals + k) - own) + load<Floats>(weights.remainders + k);
}

void weigh_topics(int n_topics, const Weights& weights, Short* bounds, double* block_masses) {
  for (int first = 0; first < n_topics; first += kBlockTopics) {
    WideLine columns;
    const int end = whole_lines(smaller(n_topics, first + kBlockTopics));
    for (int k = first; k < end; k += kWidth) {
      const Floats bound =
          round_up(load<Floats>(weights.alpha + k) / denominators(weights, k, Ints{}));
      store_shorts(bounds + k, bound);
      columns.add_differences(k % kLine / kWidth, bound, Floats{});
    }
    block_masses[first / kBlockTopics] = columns.total();
  }
}

// Room for one value a topic, the padding topic K, and the reach of vector loads.
constexpr size_t padded(int n_topics) { return (n_topics / kGroup + 2) * kGroup + 2 * kLine; }

// Up to a block of topics an array lies in place, which spares loading its address.
template <class T, bool kManyBlocks>
struct ByTopic {
  alignas(64) T values[padded(kBlockTopics)];
  void take_room(char*&, int) {}
  BRISKLDA_INLINE operator T*() { return values; }
  BRISKLDA_INLINE operator const T*() const { return values; }
};

template <class T>
struct ByTopic<T, true> {
  T* values;
  void take_room(char*& room, int n_topics) {
    values = reinterpret_cast<T*>(room);
    room += padded(n_topics) * sizeof(T);
  }
  BRISKLDA_INLINE operator T*() const { return values; }
};

template <bool kManyBlocks>
struct Coefficients {
  ByTopic<Short, kManyBlocks> bounds;     // c[k], rounded up
  ByTopic<float, kManyBlocks> elsewhere;  // n_k + sum(eta), less this document
  ByTopic<int32_t, kManyBlocks> counts;   // n_dk
  double mass;                            // the sum of the bounds
  double block_masses[kManyBlocks ? kMaxBlocks : 1];
  uint64_t used_lines[kManyBlocks ? kMaxBlocks : 1];

  // Those of an empty document, which is also how close() leaves them.
  void reset(const Round& round) {
    for (int k = 0; k < round.rows.n_topics; k += kLine) restore_line(round.weights, k);
  }

  void open(const Round& round, const Document& document) {
    if (document.whole) {
      std::memcpy(counts, document.whole->present, round.rows.n_topics * sizeof(int32_t));
    } else if (!round.placing) {
      int32_t* n_dk = counts;
      const Topic* topics = document.topics;
#pragma GCC unroll 4
      for (int i = 0, length = document.length; i < length; ++i) ++n_dk[topics[i]];
    }
    mark_lines(round, document, !round.placing);
    mass = 0;
    for (int block = 0; block < blocks_of(round.rows.n_topics); ++block) {
      block_masses[block] = round.weights.block_masses[block];
      if (used_lines[block]) {
        block_masses[block] +=
            open_block(round, block, document.whole ? document.whole->frozen : +counts);
      }
      mass += block_masses[block];
    }
  }

  BRISKLDA_INLINE float exact(const float* alpha, size_t k) const {
    const float n_dk = counts[k];
    return (n_dk + alpha[k]) / (elsewhere[k] + n_dk);
  }

  // Moves a token of topic k in (+1) or out (-1), and returns its bound. Doubles hold sums of
  // shorts exactly.
  BRISKLDA_INLINE float add(const float* alpha, size_t k, int change) {
    // Lane 0 is after the move, and lane 1 before it.
    const Quad<int32_t> n = counts[k] + Quad<int32_t>{change};
    counts[k] = n[0];
    const Quad<float> n_dk = __builtin_convertvector(n, Quad<float>);
    const Quad<float> bound = round_up((n_dk + alpha[k]) / (elsewhere[k] + n_dk));
    bounds[k] = ((Quad<uint32_t>)bound)[0] >> 16;
    const double gain = double{bound[0]} - bound[1];
    mass += gain;
    if (kManyBlocks) block_masses[k / kBlockTopics] += gain;
    return bound[0];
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
    if (n_lines <= document.length || document.whole) {
      for (int line = 0; line < n_lines; line += 64) {
        used_lines[line / 64] = ~uint64_t{0} >> (64 - smaller(64, n_lines - line));
      }
    } else if (has_topics) {
      for (int i = 0; i < document.length; ++i) {
        const size_t k = document.topics[i];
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

  // Returns what the block's mass gains.
  BRISKLDA_INLINE double open_block(const Round& round, int block, const int32_t* frozen) {
    WideLine gains;
    for_used_lines(block, [&](int k) __attribute__((always_inline)) {
#pragma GCC unroll 4
      for (int part = 0; part < kParts; ++part, k += kWidth) {
        const Ints n = load<Ints>(counts + k);
        const Floats n_dk = to_floats(n),
                     others = denominators(round.weights, k, load<Ints>(frozen + k));
        const Floats bound =
            round_up((n_dk + load<Floats>(round.weights.alpha + k)) / (others + n_dk));
        gains.add_differences(part, bound, load_shorts(bounds + k));
        store_shorts(bounds + k, bound);
        store(elsewhere + k, others);
        store(round.shift + k, load<Ints>(round.shift + k) - n);
      }
    });
    return gains.total();
  }

  BRISKLDA_INLINE void restore_line(const Weights& weights, int k) {
    std::memcpy(bounds + k, weights.bounds + k, kLine * sizeof(Short));
    for (int i = k; i < k + kLine; i += kWidth) {
      store(elsewhere + i, denominators(weights, i, Ints{}));
    }
  }
};

}  // namespace
}  // namespace brisklda
