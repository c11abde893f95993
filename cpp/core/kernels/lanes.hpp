// The kernel for few topics: one document in each vector lane, and the plain loop over k.
//
//   p(z = k)  is proportional to  c[k] * (n_kw + eta_w)
//   c[k] = (n_dk + alpha_k) / (n_k + sum(eta))
//
// Each lane adds its weights in topic order, so the width of the vectors changes nothing. It needs
// dense rows, and documents under 2^24 tokens, as it counts in floats.
#pragma once

#include "../kernels.hpp"
#include "draw.hpp"
#include "entries.hpp"

namespace brisklda {
namespace {

constexpr int kBurst = 8;  // steps whose tokens are loaded and stored together
constexpr int kAhead = 2;  // steps between asking for a row and reading it

class Lanes {
 public:
  Lanes(const Round& round, const Document* documents, int n_documents)
      : round_(round), n_topics_(round.rows.n_topics) {
    for (int lane = 0; lane < kWidth; ++lane) {
      const Document& document = documents_[lane] = documents[smaller(lane, n_documents - 1)];
      lengths_[lane] = documents_[lane].length = lane < n_documents ? document.length : 0;
      key_low_[lane] = document.key;
      key_high_[lane] = document.key >> 32;
    }
    count_topics();
  }

  void sample(Moves& moves) {
    const int longest = lengths_[0];
    Burst bursts[2]{};
    read(0, bursts[0]);
    take_out(bursts[0].topics[0]);
    for (int first = 0, turn = 0; first < longest; first += kBurst, turn ^= 1) {
      Burst &now = bursts[turn], &next = bursts[turn ^ 1];
      read(first + kBurst, next);
      for (int i = 0; i < smaller(kBurst, longest - first); ++i) {
        const uint32_t* ahead = (i + kAhead < kBurst ? now : next).cells[(i + kAhead) % kBurst];
        const Burst& after = i + 1 < kBurst ? now : next;
        const Ints word = now.words[i], old = now.topics[i];
        const Ints repeats = after.words[(i + 1) % kBurst] == word;
        const Floats u = uniforms(key_low_, key_high_, splat<Bits>(uint32_t(first + i)), 0);
        const Floats total = weigh(now.cells[i], ahead, etas_of(round_.weights, word), repeats);
        take_out(after.topics[(i + 1) % kBurst]);
        const Ints drawn = now.topics[i] = lengths_ > first + i ? search(total * u) : old;
        add(drawn, 1, repeats & 1);
        append(moves, (Bits)word, (Bits)old | (Bits)drawn << 16,
               ~equal_bits(old, drawn) & ((1u << kWidth) - 1));
      }
      write(first, now);
    }
    report_shift();
  }

 private:
  // Tokens turned from document-major to step-major. A finished lane has word 0 and no topic.
  struct Burst {
    Ints words[kBurst];
    Ints topics[kBurst];
    uint32_t cells[kBurst][kWidth];  // where each word's row starts
  };

  void count_topics() {
    int32_t counts[kMaxLaneTopics][kWidth];
    std::memset(counts, 0, n_topics_ * sizeof counts[0]);
    const Whole* whole = documents_[0].whole;  // segments of one document share a slice
    if (!round_.placing && !whole) {
      const int shortest = lengths_[kWidth - 1];
      for (int i = 0; i < shortest; ++i) {
#pragma GCC unroll 16
        for (int lane = 0; lane < kWidth; ++lane) ++counts[documents_[lane].topics[i]][lane];
      }
      for (int lane = 0; lane < kWidth && lengths_[lane] > shortest; ++lane) {
        const Document& document = documents_[lane];
        for (int i = shortest; i < document.length; ++i) ++counts[document.topics[i]][lane];
      }
    }
    for (int k = 0; k < n_topics_; ++k) {
      const Ints present = whole ? splat<Ints>(whole->present[k]) : load<Ints>(counts[k]);
      const Ints frozen = whole ? splat<Ints>(whole->frozen[k]) : present;
      counts_at_start_[k] = to_floats(present);
      open_topic(k, round_.weights.alpha[k], counts_at_start_[k],
                 to_floats(round_.weights.totals[k] - frozen) + round_.weights.remainders[k]);
    }
    for (int k = n_topics_; k % 4; ++k) open_topic(k, 0, Floats{}, splat<Floats>(1.0f));  // padding
    open_topic(kMaxLaneTopics, 1, Floats{}, splat<Floats>(1.0f));  // takes the idle lanes' moves
  }

  BRISKLDA_INLINE void open_topic(int k, float alpha, Floats n_dk, Floats elsewhere) {
    alpha_[k] = alpha;
    state_[k].elsewhere = elsewhere;
    state_[k].own_moves = Ints{};
    set_count(k, n_dk);
  }

  BRISKLDA_INLINE void set_count(size_t k, Floats n_dk) {
    state_[k].in_document = n_dk;
    state_[k].c = (n_dk + alpha_[k]) / (state_[k].elsewhere + n_dk);
  }

  BRISKLDA_INLINE void read(int first, Burst& burst) const {
    Ints low[4], high[4], pairs[4];
    const auto at = [&](int lane) { return smaller(first, documents_[lane].length); };
    load_across([&](int lane) { return documents_[lane].words + at(lane); }, low);
    load_across([&](int lane) { return documents_[lane].words + at(lane) + 4; }, high);
    load_across([&](int lane) { return documents_[lane].topics + at(lane); }, pairs);
#pragma GCC unroll 8
    for (int i = 0; i < kBurst; ++i) {
      const Ints topic = (pairs[i / 2] >> i % 2 * 16) & 0xFFFF;
      burst.words[i] = lengths_ > first + i ? (i < 4 ? low[i % 4] : high[i % 4]) : 0;
      burst.topics[i] = lengths_ > (round_.placing ? INT32_MAX : first + i) ? topic : kNoTopic;
      store(burst.cells[i], burst.words[i] * round_.rows.stride);
    }
  }

  BRISKLDA_INLINE void write(int first, const Burst& burst) const {
    Ints pairs[4];
    for (int j = 0; j < 4; ++j)
      pairs[j] = burst.topics[2 * j] | (Ints)((Bits)burst.topics[2 * j + 1] << 16);
    transpose_quads(pairs);
    for (int lane = 0; lane < kWidth; ++lane) {
      const char* from = reinterpret_cast<const char*>(&pairs[lane % 4]) + lane / 4 * 16;
      const int left = documents_[lane].length - first;
      if (left <= 0) break;
      Topic* to = documents_[lane].topics + first;
      if (left >= kBurst) {
        std::memcpy(to, from, kBurst * sizeof(Topic));
      } else {
        for (int i = 0; i < left; ++i) to[i] = load<Topic>(from + i * sizeof(Topic));
      }
    }
  }

  // Changes n_dk and the word's row, at each lane's own topic. It works on whole vectors, as a
  // vector that is loaded soon after one of its lanes was stored has to wait.
  BRISKLDA_INLINE void add(Ints topics, float to_document, Ints to_word) {
    uint32_t numbers[kWidth];
    store(numbers, smaller(topics, splat<Ints>(kMaxLaneTopics)));
    keep_in_memory(numbers);
#pragma GCC unroll 16
    for (int lane = 0; lane < kWidth; ++lane) {
      const size_t k = numbers[lane];
      const Ints is_own = lane_numbers() == lane;
      state_[k].own_moves += is_own & to_word;
      set_count(k, state_[k].in_document + (Floats)(is_own & (Ints)splat<Floats>(to_document)));
    }
  }

  BRISKLDA_INLINE void take_out(Ints topics) {
    if (!round_.placing) add(topics, -1, splat<Ints>(-1));
  }

  // Leaves the weights' running sums. A lane keeps its moves only if its next word is the same.
  BRISKLDA_INLINE Floats weigh(const uint32_t* cells, const uint32_t* ahead, Floats eta,
                               Ints repeats) {
    const uint32_t* table = round_.rows.cells;
    const size_t n_topics = n_topics_;
    const uint32_t* rows[kWidth];
#pragma GCC unroll 16
    for (int lane = 0; lane < kWidth; ++lane) {
      rows[lane] = table + cells[lane];
      __builtin_prefetch(table + ahead[lane] + n_topics - 1);
      __builtin_prefetch(table + ahead[lane] + (n_topics - 1) / kLine * kLine);
    }
    Floats sum{};
    for (size_t first = 0; first < n_topics; first += 4) {
      // The rows ahead are asked for a few lines at a time, as a burst would stall the core.
      for (int j = 0; j < kWidth / 4; ++j) {
        const size_t lane = first % kLine / 4 * (kWidth / 4) + j;
        __builtin_prefetch(table + ahead[lane] + first / kLine * kLine);
      }
      Ints frozen[4];
      load_across([&](int lane) { return rows[lane] + first; }, frozen);
#pragma GCC unroll 4
      for (int j = 0; j < 4; ++j) {
        TopicState& state = state_[first + j];
        const Ints own_moves = state.own_moves;
        state.own_moves = own_moves & repeats;
        running_sums_[first + j] = sum += state.c * (to_floats(frozen[j] + own_moves) + eta);
      }
    }
    return sum;
  }

  // The number of running sums at or below the target is the topic drawn.
  BRISKLDA_INLINE Ints search(Floats target) const {
    Ints counts[4]{};
    for (int first = 0; first < n_topics_; first += 4) {
#pragma GCC unroll 4
      for (int j = 0; j < 4; ++j) count_at_most(running_sums_[first + j], target, counts[j]);
    }
    return smaller((counts[0] + counts[1]) + (counts[2] + counts[3]), splat<Ints>(n_topics_ - 1));
  }

  void report_shift() const {
    for (int k = 0; k < n_topics_; ++k) {
      const Floats change = state_[k].in_document - counts_at_start_[k];
      int32_t changes[kWidth], sum = 0;
      store(changes, __builtin_convertvector(change, Ints));
      for (int32_t one : changes) sum += one;
      round_.shift[k] += sum;
    }
  }

  struct TopicState {
    Floats in_document;  // n_dk
    Floats elsewhere;    // n_k + sum(eta), less this document
    Floats c;
    Ints own_moves;  // what this document has added to the present word's frozen row
  };

  TopicState state_[kMaxLaneTopics + 1];
  Floats running_sums_[kMaxLaneTopics];
  float alpha_[kMaxLaneTopics + 1];
  Floats counts_at_start_[kMaxLaneTopics];
  Ints lengths_;
  Bits key_low_, key_high_;
  Document documents_[kWidth];
  const Round& round_;
  const int n_topics_;
};

void sample_lanes(const Round& round, const Slice& slice, Moves& moves) {
  for (int first = 0; first < slice.size; first += kWidth) {
    Lanes(round, slice.documents + first, smaller(kWidth, slice.size - first)).sample(moves);
  }
}

}  // namespace
}  // namespace brisklda
