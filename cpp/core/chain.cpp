#include "chain.hpp"

#include <stdexcept>
#include <utility>

#include "dispatch.hpp"
#include "random.hpp"
#include "team.hpp"

namespace brisklda {

Chain::Chain(Table& table, const Schedule& schedule, const Assignments& assignments, uint64_t seed,
             int n_threads, int lanes_from, std::optional<RowCosts> row_costs)
    : table_(table),
      schedule_(schedule),
      assignments_(assignments),
      kernels_(choose_kernels()),
      seed_(seed),
      n_threads_(n_threads),
      row_costs_(row_costs),
      workers_(n_threads),
      spares_(n_threads) {
  for (Worker& worker : workers_) {
    worker.sampler.emplace(kernels_, lanes_from, schedule.sequential);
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
  if (table_.n_topics() > kMaxFloatLaneTopics && table_.n_topics() <= kMaxLaneTopics)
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
      choose_forms();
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
  enum Step { kChooseForms, kSample, kApply };
  const std::vector<Step> steps =
      row_costs_ ? std::vector{kChooseForms, kSample, kApply} : std::vector{kSample, kApply};
  const auto round_and_step = [&](int64_t phase) {
    return std::pair{first + phase / std::ssize(steps), steps[phase % steps.size()]};
  };
  run_phases(
      n_threads_, count * steps.size(),
      [&](int64_t phase) {
        const auto [round, step] = round_and_step(phase);
        return step == kSample ? n_tasks(round) : step == kApply ? n_threads_ : 1;
      },
      [&](int64_t phase, int64_t task, int thread) {
        const auto [round, step] = round_and_step(phase);
        if (step == kChooseForms) return choose_forms();
        if (step == kSample) return sample(pass, round, task, workers_[thread]);
        if (task == 0) collect_shift();
        apply(pass, std::span(changes_.logs).first(n_tasks(round)), task);
      });
}

void Chain::choose_forms() {
  if (row_costs_) table_.set_n_dense(cheapest_n_dense(table_, *row_costs_));
}

int64_t Chain::lane_tokens() const {
  int64_t tokens = 0;
  for (const Worker& worker : workers_) tokens += worker.sampler->lane_tokens();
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
    } else {
      worker.sampler->sample(context, slice, moves);
    }
    assignments_.close(number, worker.tokens);
  }
  changes_.logs[task] = moves;
}

void Chain::replay(const Slice& slice, Moves& moves, int32_t* shift) const {
  for (const Document& document : documents_of(slice)) {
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
