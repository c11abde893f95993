#include "schedule.hpp"

#include <algorithm>
#include <queue>
#include <stdexcept>

#include "layout.hpp"

namespace brisklda {
namespace {

constexpr int64_t kMinRounds = 8;  // a round then misses at most an eighth of a sweep's moves
constexpr int64_t kRoundTokens = 1 << 19;
constexpr int64_t kRoundDocuments = 16;  // long documents get longer rounds, to keep this many
constexpr int64_t kSpanTokens = 1 << 25;
constexpr int64_t kTaskTokens = 1 << 11;

struct Entry {
  int64_t length, document;
};
using Group = std::span<const Entry>;

// Hands each item to whichever bin holds least so far.
class Dealer {
 public:
  explicit Dealer(int64_t n_bins) {
    for (int64_t bin = 0; bin < n_bins; ++bin) loads_.emplace(0, bin);
  }

  int64_t deal(int64_t weight) {
    const auto [load, bin] = loads_.top();
    loads_.pop();
    loads_.emplace(load + weight, bin);
    return bin;
  }

 private:
  using Load = std::pair<int64_t, int64_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads_;
};

int64_t tokens_of(Group slice) {
  int64_t tokens = 0;
  for (const Entry& entry : slice) tokens += entry.length;
  return tokens;
}

// A slice ends where its documents would leave lanes idle, or keep other threads waiting.
Group next_slice(Group rest, int64_t max_tokens) {
  size_t size = 1;
  for (int64_t tokens = rest[0].length; size < std::min<size_t>(rest.size(), kSliceDocuments);) {
    tokens += rest[size].length;
    if (2 * rest[size].length < rest[0].length || tokens > max_tokens) break;
    ++size;
  }
  return rest.first(size);
}

void add_round(Schedule& schedule, std::span<const Group> slices, Dealer& shares, Share share) {
  const auto end_task = [&] {
    schedule.task_slices.push_back(schedule.slice_documents.size() - 1);
  };
  int64_t in_task = 0;
  for (Group slice : slices) {
    const int64_t tokens = tokens_of(slice);
    if (shares.deal(tokens) != share.number) continue;
    if (in_task >= kTaskTokens) end_task(), in_task = 0;
    for (const Entry& entry : slice) {
      schedule.positions[entry.document] = schedule.n_tokens();
      schedule.documents.push_back(entry.document);
      schedule.document_tokens.push_back(schedule.n_tokens() + entry.length);
    }
    schedule.slice_documents.push_back(schedule.documents.size());
    in_task += tokens;
  }
  end_task();
  schedule.round_tasks.push_back(schedule.task_slices.size() - 1);
}

void add_span(Schedule& schedule, std::vector<Entry>& entries, Dealer& shares, Share share) {
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry& a, const Entry& b) { return a.length > b.length; });
  const int64_t tokens = tokens_of(entries);
  const int64_t n_rounds =
      std::max(kMinRounds, std::min(tokens / kRoundTokens, std::ssize(entries) / kRoundDocuments));
  std::vector<std::vector<Group>> rounds(n_rounds);
  Dealer dealer(n_rounds);
  for (Group rest = entries; !rest.empty();) {
    const Group slice = next_slice(rest, tokens / n_rounds / 3);
    rounds[dealer.deal(tokens_of(slice))].push_back(slice);
    rest = rest.subspan(slice.size());
  }
  for (const std::vector<Group>& slices : rounds) {
    if (!slices.empty()) add_round(schedule, slices, shares, share);
  }
}

}  // namespace

Schedule::Schedule(std::span<const int64_t> offsets, bool sequential, Share share)
    : sequential(sequential) {
  if (offsets.empty() || offsets[0] != 0) throw std::invalid_argument("offsets must start at 0");
  if (share.number < 0 || share.number >= share.of) throw std::invalid_argument("no such share");
  const int64_t n_documents = offsets.size() - 1;
  const int64_t span_tokens =
      offsets.back() / (std::max<int64_t>(offsets.back(), 0) / kSpanTokens + 1);
  positions.assign(n_documents, -1);
  documents.reserve(n_documents / share.of);
  document_tokens.reserve(n_documents / share.of + 1);
  Dealer shares(share.of);
  std::vector<Entry> span;
  for (int64_t d = 0, span_start = 0; d < n_documents; ++d) {
    if (offsets[d + 1] < offsets[d] || offsets[d + 1] - offsets[d] > INT32_MAX) {
      throw std::invalid_argument("a document must have from 0 to 2^31 - 1 tokens");
    }
    const Entry entry{offsets[d + 1] - offsets[d], d};
    if (entry.length == 0) continue;
    if (sequential) {
      const Group alone(&entry, 1);
      add_round(*this, {&alone, 1}, shares, share);
      continue;
    }
    span.push_back(entry);
    if (offsets[d + 1] - span_start > span_tokens || offsets[d + 1] == offsets.back()) {
      add_span(*this, span, shares, share);
      span.clear();
      span_start = offsets[d + 1];
    }
  }
}

}  // namespace brisklda
