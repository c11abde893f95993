// Dealing documents into rounds and slices, by a rule that depends on their lengths alone.
//
// The corpus is cut into spans of neighbouring documents, so that a corpus on disk is read a
// stretch at a time. A span's documents are sorted by length and cut into slices, and each slice
// goes to the emptiest of the span's rounds. Tokens are then stored in the order in which they are
// sampled:
//
//   round 0                          round 1
//   task 0                 task 1    task 2
//   slice 0     slice 1    slice 2   slice 3  ...
//   doc doc doc doc doc    doc doc   doc doc
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace brisklda {

// Which of several processes this is. Each stores and samples its own slices of every round.
struct Share {
  int number = 0;
  int of = 1;
};

struct Schedule {
  // `sequential` gives each document a round of its own, which is plain collapsed Gibbs sampling.
  Schedule(std::span<const int64_t> offsets, bool sequential, Share share);

  int64_t n_rounds() const { return round_tasks.size() - 1; }
  int64_t n_tokens() const { return document_tokens.back(); }
  int64_t first_token_of_slice(int64_t slice) const {
    return document_tokens[slice_documents[slice]];
  }
  int64_t first_token_of_task(int64_t task) const {
    return first_token_of_slice(task_slices[task]);
  }
  int64_t tokens_in_slice(int64_t slice) const {
    return first_token_of_slice(slice + 1) - first_token_of_slice(slice);
  }

  bool sequential;
  // Each is the index of the first of the next smaller unit, with one more entry for the end.
  std::vector<int64_t> round_tasks{0}, task_slices{0}, slice_documents{0}, document_tokens{0};
  std::vector<int64_t> documents;  // the caller's numbers, in sampling order
  std::vector<int64_t> positions;  // by the caller's number: its first token, or -1 if not held
};

}  // namespace brisklda
