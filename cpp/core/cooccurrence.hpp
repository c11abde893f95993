// Counting the windows of a corpus in which the words of each topic occur together.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ordering.hpp"

namespace brisklda {

class Cooccurrence {
 public:
  // `lists` has `width` word ids for each topic, and -1 for a word that the corpus lacks.
  // A document no longer than `window`, even an empty one, is one window.
  Cooccurrence(std::span<const int32_t> lists, int64_t width, int64_t n_words, int64_t window);

  void add(const Texts& texts);

  int64_t n_windows() const { return n_windows_; }

  // For each topic a square of counts: windows that hold word i and word j.
  std::vector<int64_t> counts() const;

 private:
  void cover(int32_t word, int64_t from, int64_t until);

  struct Place {
    int32_t topic, slot;
  };

  int64_t width_, window_, n_windows_ = 0;
  std::vector<int64_t> starts_;  // of each word's places
  std::vector<Place> places_;
  // Windows are numbered through the corpus. These hold the number after the last window known to
  // have the word in a slot, and to have any word of a topic.
  std::vector<int64_t> slot_until_, topic_until_;
  std::vector<int64_t> completed_;  // [topic][i][j]: windows in which word i joined word j
};

}  // namespace brisklda
