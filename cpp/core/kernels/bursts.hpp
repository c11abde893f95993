// The tokens of documents that are sampled in step, one document in each vector lane.
#pragma once

#include "../kernels.hpp"
#include "draw.hpp"
#include "entries.hpp"

namespace brisklda {
namespace {

constexpr int kBurst = 8;      // steps whose tokens are loaded and stored together
constexpr int kLookAhead = 3;  // the most steps between asking for a row and weighing it

// One entry of the log in each lane.
struct Move {
  Bits words, slots;
};

// Two bursts of tokens, by step and lane. A lane whose document has ended keeps its last word.
class Bursts {
 public:
  struct alignas(4 * kWidth) Step {
    Rank words[kWidth];
    uint32_t old[kWidth], drawn[kWidth];
    uint32_t fresh;  // the lanes whose word is not the one before
  };

  Document documents[kWidth];

  // `no_topic` is the old topic of a token that is not there, or not yet placed.
  Bursts(const Document* opened, int n_documents, int no_topic) : no_topic_(no_topic) {
    for (int lane = 0; lane < kWidth; ++lane) {
      const Document& document = documents[lane] = opened[smaller(lane, n_documents - 1)];
      lengths_[lane] = documents[lane].length = lane < n_documents ? document.length : 0;
      key_low_[lane] = document.key;
      key_high_[lane] = document.key >> 32;
    }
  }

  BRISKLDA_INLINE Step& at(size_t i) { return steps_[i % (2 * kBurst)]; }
  BRISKLDA_INLINE const Step& at(size_t i) const { return steps_[i % (2 * kBurst)]; }

  // Masks: the lanes with a token at step i, and those where it has the word of the one before.
  BRISKLDA_INLINE Ints present(size_t i) const { return lengths_ > int(i); }
  BRISKLDA_INLINE Ints repeats(size_t i) const {
    return present(i) & (load<Ints>(at(i).words) == load<Ints>(at(i - 1).words));
  }

  BRISKLDA_INLINE Bits bits(size_t i, int draw) const {
    return random_bits(key_low_, key_high_, splat<Bits>(uint32_t(i)), draw);
  }

  void read(const Round& round, int first) {
    Ints previous = first ? load<Ints>(at(first - 1).words) : Ints{};
    if (first >= documents[0].length) return read_nothing(first, previous);
    Ints low[4], high[4], pairs[4];
    const auto from = [&](int lane) { return smaller(first, documents[lane].length); };
    load_across([&](int lane) { return documents[lane].words + from(lane); }, low);
    load_across([&](int lane) { return documents[lane].words + from(lane) + 4; }, high);
    load_across([&](int lane) { return documents[lane].topics + from(lane); }, pairs);
    const Ints left = lengths_ - first, placed = round.placing ? Ints{} : left;
    const Ints no_topic = splat<Ints>(no_topic_);
    Step* steps = &at(first);
#pragma GCC unroll 8
    for (int i = 0; i < kBurst; ++i) {
      const Ints word = left > i ? (i < 4 ? low[i % 4] : high[i % 4]) : previous;
      store(steps[i].words, word);
      store(steps[i].old, placed > i ? (pairs[i / 2] >> i % 2 * 16) & 0xFFFF : no_topic);
      steps[i].fresh = lane_bits(word != previous);
      previous = word;
    }
    if (first == 0) steps[0].fresh = (1u << kWidth) - 1;
  }

  // Runs step(i) for each place in the documents, once the first burst has been read.
  // move_of(i, words, old topics, drawn topics) is what the log gets.
  template <class Take, class MoveOf>
  BRISKLDA_INLINE void run(const Round& round, Take step, MoveOf move_of, Moves& moves) {
    const int longest = documents[0].length;
    for (int first = 0; first < longest; first += kBurst) {
      read(round, first + kBurst);
      for (int i = first, last = smaller(first + kBurst, longest); i < last; ++i) step(i);
      write(first, move_of, moves);
    }
  }

 private:
  // Logs a burst's moves, and gives its topics back to the documents.
  template <class MoveOf>
  BRISKLDA_INLINE void write(int first, MoveOf move_of, Moves& log) const {
    Bits topics[kBurst];
    Moves moves = log;
    const Ints left = lengths_ - first;
    const Step* steps = &at(first);
#pragma GCC unroll 8
    for (int i = 0; i < kBurst; ++i) {
      const Bits from = load<Bits>(steps[i].old), to = topics[i] = load<Bits>(steps[i].drawn);
      const Move move = move_of(first + i, load<Bits>(steps[i].words), from, to);
      append(moves, move.words, move.slots, lane_bits((from != to) & (left > i)));
    }
    log = moves;
    Ints pairs[4];
    for (int j = 0; j < 4; ++j) pairs[j] = (Ints)(topics[2 * j] | topics[2 * j + 1] << 16);
    transpose_quads(pairs);
    for (int lane = 0; lane < kWidth; ++lane) {
      const char* from = reinterpret_cast<const char*>(&pairs[lane % 4]) + lane / 4 * 16;
      const int left = documents[lane].length - first;
      if (left <= 0) break;
      Topic* to = documents[lane].topics + first;
      if (left >= kBurst) {
        std::memcpy(to, from, kBurst * sizeof(Topic));
      } else {
        for (int i = 0; i < left; ++i) to[i] = load<Topic>(from + i * sizeof(Topic));
      }
    }
  }

  // Kernels look ahead of the last token, but draw nothing there.
  BRISKLDA_INLINE void read_nothing(int first, Ints previous) {
    for (int i = first; i < first + kLookAhead; ++i) {
      store(at(i).words, previous);
      store(at(i).old, splat<Ints>(no_topic_));
      at(i).fresh = 0;
    }
  }

  Step steps_[2 * kBurst];
  Ints lengths_;
  Bits key_low_, key_high_;
  const int no_topic_;
};

}  // namespace
}  // namespace brisklda
