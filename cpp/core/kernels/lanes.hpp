// The kernel for few topics: one document in each vector lane, and the plain loop over k.
//
//   p(z = k)  is proportional to  (n_dk + alpha_k) * (n_kw + eta_w) / (n_k + sum(eta))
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
    for (int i = 0; i < smaller(kBurst, longest); ++i) prefetch_rows(bursts[0].cells[i]);
    Ints previous_word = splat<Ints>(-1), drawn = splat<Ints>(int(kNoTopic));
    for (int first = 0, turn = 0; first < longest; first += kBurst, turn ^= 1) {
      Burst &now = bursts[turn], &next = bursts[turn ^ 1];
      read(first + kBurst, next);
      for (int i = 0; i < smaller(kBurst, longest - first); ++i) {
        prefetch_rows(next.cells[i]);
        const Ints word = now.words[i], old = now.topics[i];
        const Floats total =
            weigh(now.cells[i], etas_of(round_.weights, word), word == previous_word, drawn, old);
        const Bits place = splat<Bits>(uint32_t(first + i));
        drawn = search(total * uniforms(key_low_, key_high_, place, 0));
        drawn = lengths_ > first + i ? drawn : old;
        now.topics[i] = drawn;
        previous_word = word;
        append(moves, (Bits)word, (Bits)old | (Bits)drawn << 16,
               ~equal_bits(old, drawn) & ((1u << kWidth) - 1));
      }
      write(first, now);
    }
    report_shift(drawn);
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
      TopicState& topic = state_[k];
      const Ints present = whole ? splat<Ints>(whole->present[k]) : load<Ints>(counts[k]);
      const Ints frozen = whole ? splat<Ints>(whole->frozen[k]) : present;
      topic.in_document = counts_at_start_[k] = to_floats(present);
      topic.in_word = Floats{};
      topic.elsewhere = to_floats(round_.weights.totals[k] - frozen) + round_.weights.remainders[k];
    }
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

  BRISKLDA_INLINE void prefetch_rows(const uint32_t* cells) const {
    const uint32_t* table = round_.rows.cells;
    for (int k = 0; k < n_topics_; k += kLine) {
#pragma GCC unroll 16
      for (int lane = 0; lane < kWidth; ++lane) __builtin_prefetch(table + k + cells[lane]);
    }
  }

  // Puts the previous token back, takes this one out, and leaves the weights' running sums.
  // Where the word repeats, the lane keeps its own copy of the row, with its own moves in it.
  BRISKLDA_INLINE Floats weigh(const uint32_t* cells, Floats eta, Ints repeats, Ints put_back,
                               Ints take_out) {
    const uint32_t* table = round_.rows.cells;
    const float* alpha = round_.weights.alpha;
    const int n_topics = n_topics_;
    Floats sum{};
    Ints topic{};
    for (int first = 0; first < n_topics; first += 4) {
      Ints frozen[4];
      load_across([&](int lane) { return table + first + cells[lane]; }, frozen);
#pragma GCC unroll 4
      for (int j = 0; j < 4; ++j, topic += 1) {
        const int k = first + j;
        if (k == n_topics) break;
        TopicState& state = state_[k];
        Floats n_dk = state.in_document, n_kw = state.in_word;
        n_dk = put_back == topic ? n_dk + 1 : n_dk;
        n_kw = put_back == topic ? n_kw + 1 : n_kw;
        n_kw = repeats != 0 ? n_kw : to_floats(frozen[j]);
        state.in_document = n_dk = take_out == topic ? n_dk - 1 : n_dk;
        state.in_word = n_kw = take_out == topic ? n_kw - 1 : n_kw;
        sum += (n_dk + alpha[k]) * (n_kw + eta) / (state.elsewhere + n_dk);
        state.running_sum = sum;
      }
    }
    return sum;
  }

  // The number of running sums at or below the target is the topic drawn.
  BRISKLDA_INLINE Ints search(Floats target) const {
    Ints count{};
#pragma GCC unroll 4
    for (int k = 0; k < n_topics_ - 1; ++k) {
      count = state_[k].running_sum <= target ? count + 1 : count;
    }
    return count;
  }

  void report_shift(Ints last_drawn) const {
    for (int k = 0; k < n_topics_; ++k) {
      const Floats change = state_[k].in_document - counts_at_start_[k];
      int32_t changes[kWidth], sum = 0;
      store(changes, __builtin_convertvector(change, Ints) - (last_drawn == k));
      for (int32_t one : changes) sum += one;
      round_.shift[k] += sum;
    }
  }

  struct TopicState {
    Floats in_document;  // n_dk
    Floats in_word;      // n_kw of the present word
    Floats elsewhere;    // n_k + sum(eta), less this document
    Floats running_sum;
  };

  TopicState state_[kMaxLaneTopics];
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
