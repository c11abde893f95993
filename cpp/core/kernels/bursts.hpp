// The tokens of documents that are sampled in step, one document in each vector lane.
#pragma once

#include "../kernels.hpp"
#include "draw.hpp"
#include "entries.hpp"

namespace brisklda {
namespace {

constexpr int kBurst = 8;              // steps whose tokens are loaded and stored together
constexpr int kIdle = kMaxLaneTopics;  // the topic of a token that is not there, or not yet placed

// Two bursts of tokens, by step and lane. A lane whose document has ended has word 0.
class Bursts {
 public:
  static constexpr int kSteps = 2 * kBurst;

  alignas(64) int32_t words[kSteps][kWidth];
  uint32_t cells[kSteps][kWidth];  // where each word's row starts
  uint32_t old[kSteps][kWidth], drawn[kSteps][kWidth] = {};
  float u_column[kSteps][kWidth], u_line[kSteps][kWidth];
  Ints lengths;
  Document documents[kWidth];

  void open(const Document* opened, int n_documents) {
    for (int lane = 0; lane < kWidth; ++lane) {
      const Document& document = documents[lane] = opened[smaller(lane, n_documents - 1)];
      lengths[lane] = documents[lane].length = lane < n_documents ? document.length : 0;
      key_low_[lane] = document.key;
      key_high_[lane] = document.key >> 32;
    }
  }

  void read(const Round& round, int first) {
    Ints low[4], high[4], pairs[4];
    const auto at = [&](int lane) { return smaller(first, documents[lane].length); };
    load_across([&](int lane) { return documents[lane].words + at(lane); }, low);
    load_across([&](int lane) { return documents[lane].words + at(lane) + 4; }, high);
    load_across([&](int lane) { return documents[lane].topics + at(lane); }, pairs);
    const Bits key_low = key_low_, key_high = key_high_;
    const Ints left = lengths - first, placed = round.placing ? Ints{} : left;
    const int stride = round.rows.stride;
#pragma GCC unroll 8
    for (int i = 0; i < kBurst; ++i) {
      const size_t step = (first & kBurst) + i;
      const Ints word = left > i ? (i < 4 ? low[i % 4] : high[i % 4]) : 0;
      const Bits place = splat<Bits>(uint32_t(first)) + i;
      store(words[step], word);
      store(cells[step], word * stride);
      store(old[step], placed > i ? (pairs[i / 2] >> i % 2 * 16) & 0xFFFF : kIdle);
      store(u_column[step], uniforms(key_low, key_high, place, 0));
      store(u_line[step], uniforms(key_low, key_high, place, 1));
    }
  }

  // Logs a burst's moves, and gives its topics back to the documents.
  void write(int first, Moves& log) const {
    Bits topics[kBurst];
    Moves moves = log;
    const Ints left = lengths - first;
#pragma GCC unroll 8
    for (int i = 0; i < kBurst; ++i) {
      const size_t step = (first & kBurst) + i;
      const Bits from = load<Bits>(old[step]), to = topics[i] = load<Bits>(drawn[step]);
      append(moves, load<Bits>(words[step]), from | to << 16, lane_bits((from != to) & (left > i)));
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

 private:
  Bits key_low_, key_high_;
};

}  // namespace
}  // namespace brisklda
