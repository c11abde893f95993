#include "completion.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "random.hpp"

namespace brisklda {
namespace {

double weighted_count(const WordRows& rows, int32_t word, std::span<const double> weights) {
  if (word < 0 || word >= std::ssize(rows.starts) - 1) {
    throw std::invalid_argument("a word id is outside the vocabulary");
  }
  const int64_t first = rows.starts[word], last = rows.starts[word + 1];
  if (first < 0 || last > std::ssize(rows.counts) || last > std::ssize(rows.topics)) {
    throw std::invalid_argument("a row is outside the counts");
  }
  double sum = 0;
  for (int64_t i = first; i < last; ++i) {
    const size_t topic = rows.topics[i];
    if (topic >= weights.size()) throw std::invalid_argument("a topic is out of range");
    sum += weights[topic] * rows.counts[i];
  }
  return sum;
}

}  // namespace

std::vector<int32_t> shuffle_by_content(const Texts& texts) {
  const int64_t first = texts.offsets.front();
  std::vector<int32_t> tokens(texts.tokens.begin() + first,
                              texts.tokens.begin() + texts.offsets.back());
  for (int64_t d = 0; d < texts.size(); ++d) {
    const std::span<int32_t> words(tokens.data() + texts.offsets[d] - first, texts.length(d));
    std::sort(words.begin(), words.end());
    uint64_t key = 0;
    for (const int32_t word : words) key = subkey(key, word);
    for (size_t i = 1; i < words.size(); ++i) std::swap(words[i], words[subkey(key, i) % (i + 1)]);
  }
  return tokens;
}

std::vector<double> log_mixtures(const Texts& texts, std::span<const double> weights,
                                 const WordRows& rows, std::span<const double> eta) {
  if (eta.size() != 1 && eta.size() + 1 != rows.starts.size()) {
    throw std::invalid_argument("eta must have one value, or one for each word");
  }
  std::vector<double> sums(texts.size());
  for (int64_t d = 0; d < texts.size(); ++d) {
    const size_t n_topics = weights.size() / texts.size();
    const std::span<const double> own = weights.subspan(d * n_topics, n_topics);
    const double total = std::reduce(own.begin(), own.end());
    for (const int32_t word : texts.tokens.subspan(texts.offsets[d], texts.length(d))) {
      const double counted = weighted_count(rows, word, own);
      sums[d] += std::log(counted + total * eta[eta.size() == 1 ? 0 : word]);
    }
  }
  return sums;
}

}  // namespace brisklda
