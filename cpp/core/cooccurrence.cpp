#include "cooccurrence.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace brisklda {

Cooccurrence::Cooccurrence(std::span<const int32_t> lists, int64_t width, int64_t n_words,
                           int64_t window)
    : width_(width), window_(window) {
  if (width < 1 || window < 1 || n_words < 0 || n_words > INT32_MAX || lists.size() % width ||
      lists.size() > INT32_MAX) {
    throw std::invalid_argument("a size is out of range");
  }
  starts_.resize(n_words + 1);
  for (const int32_t word : lists) {
    if (word < -1 || word >= n_words) throw std::invalid_argument("a word id is out of range");
    if (word >= 0) ++starts_[word];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  places_.resize(starts_.back());
  for (int64_t i = std::ssize(lists) - 1; i >= 0; --i) {
    if (lists[i] >= 0) places_[--starts_[lists[i]]] = {int32_t(i / width), int32_t(i % width)};
  }
  slot_until_.resize(lists.size());
  topic_until_.resize(lists.size() / width);
  completed_.resize(lists.size() * width);
}

void Cooccurrence::add(const Texts& texts) {
  for (int64_t d = 0; d < texts.size(); ++d) {
    const int64_t length = texts.length(d), n_windows = std::max<int64_t>(1, length - window_ + 1);
    for (int64_t i = 0; i < length; ++i) {
      const int32_t word = texts.tokens[texts.offsets[d] + i];
      if (word < 0 || word >= std::ssize(starts_) - 1) {
        throw std::invalid_argument("a word id is outside the vocabulary");
      }
      if (starts_[word] == starts_[word + 1]) continue;
      cover(word, n_windows_ + std::max<int64_t>(0, i - window_ + 1),
            n_windows_ + std::min(i + 1, n_windows));
    }
    n_windows_ += n_windows;
  }
}

// A token lies in a run of windows, and runs only move forward. So the windows that it newly shares
// with another word end where that word's latest run ends, and no window is ever visited.
void Cooccurrence::cover(int32_t word, int64_t from, int64_t until) {
  const int64_t width = width_;
  const std::span<const Place> places(places_.data() + starts_[word],
                                      places_.data() + starts_[word + 1]);
  from = std::max(from, slot_until_[places[0].topic * width + places[0].slot]);
  if (from == until) return;
  for (const auto [topic, slot] : places) {
    int64_t* others = &slot_until_[topic * width];
    int64_t* row = &completed_[(topic * width + slot) * width];
    if (topic_until_[topic] > from) {
      for (int64_t j = 0; j < width; ++j) row[j] += std::max<int64_t>(0, others[j] - from);
    }
    row[slot] += until - from;
    topic_until_[topic] = others[slot] = until;
  }
}

std::vector<int64_t> Cooccurrence::counts() const {
  std::vector<int64_t> counts = completed_;
  for (size_t first = 0; first < counts.size(); first += width_ * width_) {
    int64_t* square = &counts[first];
    for (int64_t i = 0; i < width_; ++i) {
      for (int64_t j = 0; j < i; ++j) {
        square[j * width_ + i] = square[i * width_ + j] += square[j * width_ + i];
      }
    }
  }
  return counts;
}

}  // namespace brisklda
