#include "chain.hpp"

#include <stdexcept>
#include <utility>

#include "dispatch.hpp"
#include "random.hpp"
#include "team.hpp"

namespace brisklda {
namespace {

constexpr int kFewDocuments = 4;
constexpr int kLongDocument = 1 << 13;
constexpr int kMaxSegment = 1 << 12;

}  // namespace

Chain::Chain(Table& table, const Schedule& schedule, const Assignments& assignments, uint64_t seed,
             int n_threads, int lanes_from)
    : table_(table),
      schedule_(schedule),
      assignments_(assignments),
      kernels_(choose_kernels()),
      seed_(seed),
      n_threads_(n_threads),
      lanes_from_(lanes_from),
      workers_(n_threads),
      spares_(n_threads) {
  for (Worker& worker : workers_) {
    worker.scratch = Buffer<char>(kernels_.scratch_bytes(table.n_topics()));
    worker.shift = Buffer<int32_t>(whole_lines(table.n_topics()));
  }
  // Each task logs to its own stretch: room for all its tokens, and a line to spare.
  int64_t max_logged = 0, max_tasks = 0;
  for (int64_t round = 0; round < schedule.n_rounds(); ++round) {
    const int64_t tokens = schedule.first_token_of_task(schedule.round_tasks[round + 1]) -
                           schedule.first_token_of_task(schedule.round_tasks[round]);
    max_logged = std::max(max_logged, tokens + kLine * n_tasks(round));
    max_tasks = std::max(max_tasks, n_tasks(round));
  }
  logged_words_ = Buffer<uint32_t>(max_logged);
  logged_slots_ = Buffer<uint32_t>(max_logged);
  changes_.logs.resize(max_tasks);
  changes_.shift.resize(table.n_topics());
}

void Chain::set_priors(std::span<const double> alpha, std::span<const double> eta,
                       double eta_share) {
  smoothing_ = Smoothing(table_, alpha, eta, eta_share);
  if (table_.rows().low && table_.n_topics() > kMaxFloatLaneTopics &&
      table_.n_topics() <= kMaxLaneTopics)
    smoothing_->scale_words(table_);
  smoothing_->refresh(table_, kernels_);
  ++stamp_;
}

void Chain::run(Pass pass, int64_t first, int64_t count, const Exchange& exchange) {
  if (!smoothing_ || first < 0 || schedule_.n_rounds() == 0) {
    throw std::logic_error("the chain is not ready to run");
  }
  if (exchange) {
    for (int64_t round = first; round < first + count; ++round) {
      run_tasks(n_threads_, n_tasks(round),
                [&](int64_t task, int thread) { sample(pass, round, task, workers_[thread]); });
      collect_shift();
      Changes all{{changes_.logs.begin(), changes_.logs.begin() + n_tasks(round)}, changes_.shift};
      exchange(all);
      changes_.shift = all.shift;
      run_tasks(n_threads_, n_threads_, [&](int64_t part, int) { apply(pass, all.logs, part); });
    }
    return;
  }
  // Alone, one team of threads stays together from round to round.
  run_phases(
      n_threads_, 2 * count,
      [&](int64_t phase) { return phase % 2 ? n_threads_ : n_tasks(first + phase / 2); },
      [&](int64_t phase, int64_t task, int thread) {
        const int64_t round = first + phase / 2;
        if (phase % 2 == 0) return sample(pass, round, task, workers_[thread]);
        if (task == 0) collect_shift();
        apply(pass, std::span(changes_.logs).first(n_tasks(round)), task);
      });
}

int64_t Chain::lane_tokens() const {
  int64_t tokens = 0;
  for (const Worker& worker : workers_) tokens += worker.lane_tokens;
  return tokens;
}

int64_t Chain::n_tasks(int64_t round) const {
  const int64_t in_sweep = round % schedule_.n_rounds();
  return schedule_.round_tasks[in_sweep + 1] - schedule_.round_tasks[in_sweep];
}

void Chain::sample(Pass pass, int64_t round, int64_t task, Worker& worker) {
  const int64_t first_task = schedule_.round_tasks[round % schedule_.n_rounds()];
  const int64_t logged = schedule_.first_token_of_task(first_task + task) -
                         schedule_.first_token_of_task(first_task) + kLine * task;
  const uint64_t sweep_key = subkey(seed_, round / schedule_.n_rounds());
  const Round context{table_.rows(),
                      smoothing_->weights(),
                      pass == Pass::kPlace,
                      pass == Pass::kOverrelax,
                      worker.shift.data(),
                      worker.scratch.data(),
                      stamp_};
  Moves moves{&logged_words_[logged], &logged_slots_[logged], 0};
  const int64_t* slices = &schedule_.task_slices[first_task + task];
  for (int64_t number = slices[0]; number < slices[1]; ++number) {
    Slice slice = assignments_.open(number, worker.tokens);
    const int64_t* documents = &schedule_.documents[schedule_.slice_documents[number]];
    for (int j = 0; j < slice.size; ++j) slice.documents[j].key = subkey(sweep_key, documents[j]);
    if (pass == Pass::kReplay) {
      replay(slice, moves, worker.shift.data());
    } else if (suits_segments(slice)) {
      for (int j = 0; j < slice.size; ++j)
        sample_segments(context, slice.documents[j], moves, worker);
    } else {
      sample_slice(context, slice, slice.documents[0].length, moves, worker);
    }
    assignments_.close(number, worker.tokens);
  }
  changes_.logs[task] = moves;
}

Kernels::Sample Chain::kernel_for(int n_documents, int32_t longest) const {
  const int n_topics = table_.n_topics();
  const bool fills_lanes = n_documents >= lanes_from_;
  if (!table_.rows().low || longest >= 1 << 24) return kernels_.sample_rows;
  if (n_topics <= kMaxAcrossTopics && fills_lanes) return kernels_.sample_across;
  if (n_topics <= kMaxFloatLaneTopics) return kernels_.sample_floats;
  if (fills_lanes && smoothing_->weights().scales) return kernels_.sample_integers;
  return kernels_.sample_rows;
}

void Chain::sample_slice(const Round& round, const Slice& slice, int32_t longest_document,
                         Moves& moves, Worker& worker) const {
  const Kernels::Sample kernel = kernel_for(slice.size, longest_document);
  kernel(round, slice, moves);
  if (kernel == kernels_.sample_rows) return;
  for (int j = 0; j < slice.size; ++j) worker.lane_tokens += slice.documents[j].length;
}

// Too few documents to keep a core busy, each long enough to repay opening its segments.
bool Chain::suits_segments(const Slice& slice) const {
  return !schedule_.sequential && slice.size <= kFewDocuments &&
         slice.documents[slice.size - 1].length >= std::max(kLongDocument, 16 * table_.n_topics());
}

// A slice of segments at a time. A segment misses only the moves of the others in its slice, which
// is at most an eighth of the document.
void Chain::sample_segments(const Round& round, const Document& document, Moves& moves,
                            Worker& worker) const {
  std::vector<int32_t> frozen(whole_lines(table_.n_topics()));
  for (int32_t i = 0; i < document.length && !round.placing; ++i) ++frozen[document.topics[i]];
  std::vector<int32_t> present = frozen;
  const std::vector<int32_t> earlier_shift(round.shift, round.shift + table_.n_topics());
  const Whole whole{present.data(), frozen.data()};
  const int64_t length = std::min(document.length / (8 * kSliceDocuments), kMaxSegment);
  for (int64_t next = 0; next < document.length;) {
    Slice slice{};
    while (slice.size < kSliceDocuments && next < document.length) {
      const int32_t size = std::min(length, document.length - next);
      slice.documents[slice.size++] = {document.words + next, document.topics + next, size,
                                       subkey(document.key, next), &whole};
      next += size;
    }
    sample_slice(round, slice, document.length, moves, worker);
    for (int k = 0; k < table_.n_topics(); ++k) {
      present[k] = frozen[k] + (round.shift[k] - earlier_shift[k]);
    }
  }
}

void Chain::replay(const Slice& slice, Moves& moves, int32_t* shift) const {
  for (const Document& document : std::span(slice.documents, slice.size)) {
    for (int32_t i = 0; i < document.length; ++i, ++moves.size) {
      const Rank word = document.words[i];
      moves.words[moves.size] = word < table_.rows().n_dense ? word : word | kNewEntry;
      moves.slots[moves.size] = uint32_t{document.topics[i]} << 16;
      ++shift[document.topics[i]];
    }
  }
}

void Chain::collect_shift() {
  std::fill(changes_.shift.begin(), changes_.shift.end(), 0);
  for (Worker& worker : workers_) {
    for (int k = 0; k < table_.n_topics(); ++k)
      changes_.shift[k] += std::exchange(worker.shift[k], 0);
  }
}

void Chain::apply(Pass pass, std::span<const Moves> logs, int part) {
  if (part == 0) {
    for (int k = 0; k < table_.n_topics(); ++k) table_.totals()[k] += changes_.shift[k];
    smoothing_->refresh(table_, kernels_);
    ++stamp_;
  }
  int64_t needed = 3;
  for (const Moves& log : logs) needed += 3 * log.size;
  auto& [spare, size] = spares_[part];
  if (needed > size) spare = Buffer<uint32_t>(needed + needed / 4), size = needed + needed / 4;
  kernels_.merge(table_.rows(), logs.data(), logs.size(), part, n_threads_,
                 pass == Pass::kPlace || pass == Pass::kReplay, spare.data());
}

}  // namespace brisklda
