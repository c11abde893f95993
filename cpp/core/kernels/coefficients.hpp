// The document's side of the update formula, kept current as its tokens move:
//
//   c[k] = (n_dk + alpha_k) / (n_k + sum(eta))
//
// It is stored rounded up to 16 bits, which makes looking it up four times as cheap. The sampler
// undoes the rounding by rejection, so its draws stay exact.
//
// Opening and closing a short document touches only the topics that it uses, so neither costs K.
#pragma once

#include "../kernels.hpp"
#include "shorts.hpp"

namespace brisklda {
namespace {

constexpr int kMaxBlocks = kMaxTopics / kBlockTopics + 1;

// n_k + sum(eta) for a vector of topics from k, less a document's own counts.
BRISKLDA_INLINE Floats denominators(const Weights& weights, int k, Ints own) {
  return to_floats(load<Ints>(weights.totals + k) - own) + load<Floats>(weights.remainders + k);
}

BRISKLDA_INLINE float denominator(const Weights& weights, size_t k, int32_t own) {
  return float(weights.totals[k] - own) + weights.remainders[k];
}

// Sets every topic's bound and each block's mass. coefficients(k) is c for a vector of topics.
template <class Weigh>
BRISKLDA_INLINE void set_bounds(int n_topics, Short* bounds, double* block_masses,
                                Weigh coefficients) {
  for (int first = 0; first < n_topics; first += kBlockTopics) {
    WideLine columns;
    for (int k = first, end = smaller(n_topics, first + kBlockTopics); k < end;) {
#pragma GCC unroll 4
      for (int part = 0; part < kParts; ++part, k += kWidth) {
        const Floats bound = round_up(coefficients(k));
        store_shorts(bounds + k, bound);
        columns.add(part, bound);
      }
    }
    block_masses[first / kBlockTopics] = columns.total();
  }
}

void weigh_topics(int n_topics, const Weights& weights, Short* bounds, double* block_masses) {
  set_bounds(n_topics, bounds, block_masses, [&](int k) {
    return load<Floats>(weights.alpha + k) / denominators(weights, k, Ints{});
  });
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
  ByTopic<Topic, kManyBlocks> opened;  // the topics that a short document began with
  int n_opened;

  // Those of an empty document, which is also how close() leaves them.
  void reset(const Round& round) {
    const Weights weights = round.weights;
    const int end = whole_lines(round.rows.n_topics);
    std::memcpy(bounds, weights.bounds, end * sizeof(Short));
    for (int k = 0; k < end; k += kWidth) store(elsewhere + k, denominators(weights, k, Ints{}));
  }

  void open(const Round& round, const Document& document) {
    is_short(round, document) ? open_own_topics(round, document) : open_all_topics(round, document);
    mass = 0;
    for (int block = 0; block < n_blocks(round); ++block) mass += block_masses[block];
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
    bounds[k] = to_short(bound[0]);
    const double gain = double{bound[0]} - bound[1];
    mass += gain;
    if (kManyBlocks) block_masses[k / kBlockTopics] += gain;
    return bound[0];
  }

  void close(const Round& round, const Document& document) {
    is_short(round, document) ? close_own_topics(round, document) : close_all_topics(round);
  }

 private:
  static int n_blocks(const Round& round) {
    return kManyBlocks ? (round.rows.n_topics + kBlockTopics - 1) / kBlockTopics : 1;
  }

  // Then going through its tokens is faster than going through vectors of all the topics.
  static bool is_short(const Round& round, const Document& document) {
    return !document.whole && document.length < round.rows.n_topics / 8;
  }

  void open_own_topics(const Round& round, const Document& document) {
    const Weights weights = round.weights;
    int32_t* shift = round.shift;
    size_t n = 0;
#pragma GCC unroll 4
    for (int i = 0, length = round.placing ? 0 : document.length; i < length; ++i) {
      const size_t k = opened[n] = document.topics[i];
      n += counts[k]++ == 0;
    }
    n_opened = n;
    std::memcpy(block_masses, weights.block_masses, n_blocks(round) * sizeof(double));
    for (size_t i = 0; i < n; ++i) {
      const size_t k = opened[i];
      shift[k] -= counts[k];
      elsewhere[k] = denominator(weights, k, counts[k]);
      const float bound = round_up(Quad<float>{exact(weights.alpha, k)})[0];
      block_masses[kManyBlocks ? k / kBlockTopics : 0] += double{bound} - to_float(bounds[k]);
      bounds[k] = to_short(bound);
    }
  }

  void close_own_topics(const Round& round, const Document& document) {
    const Weights weights = round.weights;
    int32_t* shift = round.shift;
    for (size_t i = 0, n = n_opened; i < n; ++i) {
      const size_t k = opened[i];
      elsewhere[k] = denominator(weights, k, 0);
      bounds[k] = weights.bounds[k];
    }
#pragma GCC unroll 4
    for (int i = 0, length = document.length; i < length; ++i) {
      const size_t k = document.topics[i];
      ++shift[k];
      counts[k] = 0;
      bounds[k] = weights.bounds[k];
    }
  }

  void open_all_topics(const Round& round, const Document& document) {
    const int n_topics = round.rows.n_topics;
    int32_t *n_dk = counts, *shift = round.shift;
    if (document.whole) {
      std::memcpy(n_dk, document.whole->present, n_topics * sizeof(int32_t));
    } else if (!round.placing) {
      const Topic* topics = document.topics;
#pragma GCC unroll 4
      for (int i = 0, length = document.length; i < length; ++i) ++n_dk[topics[i]];
    }
    const int32_t* frozen = document.whole ? document.whole->frozen : n_dk;
    const Weights weights = round.weights;
    set_bounds(n_topics, bounds, block_masses, [&](int k) __attribute__((always_inline)) {
      const Ints n = load<Ints>(n_dk + k);
      const Floats own = to_floats(n), others = denominators(weights, k, load<Ints>(frozen + k));
      store(elsewhere + k, others);
      store(shift + k, load<Ints>(shift + k) - n);
      return (own + load<Floats>(weights.alpha + k)) / (others + own);
    });
  }

  void close_all_topics(const Round& round) {
    int32_t* shift = round.shift;
    for (int k = 0, end = whole_lines(round.rows.n_topics); k < end; k += kWidth) {
      store(shift + k, load<Ints>(shift + k) + load<Ints>(counts + k));
      store(counts + k, Ints{});
    }
    reset(round);
  }
};

}  // namespace
}  // namespace brisklda
