#include "team.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#ifdef _OPENMP
#include <omp.h>
#endif
#if defined(_OPENMP) && defined(__GNUC__) && !defined(__clang__) && defined(__unix__)
#include <pthread.h>
// libgomp's threads do not survive a fork, and a child would wait for them for ever.
[[maybe_unused]] static const int stops_threads_before_fork =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif

namespace brisklda {
namespace {

// Tasks are numbered straight through the phases.
struct Progress {
  alignas(64) std::atomic<int64_t> claimed{0};
  alignas(64) std::atomic<int64_t> done{0};
  std::atomic<bool> failed{false};
};

bool wait_until_done(const Progress& progress, int64_t n_tasks) {
  constexpr int kSpins = 4000;  // a few microseconds
  for (int spins = 0; progress.done.load(std::memory_order_acquire) < n_tasks; ++spins) {
    if (progress.failed.load(std::memory_order_relaxed)) return false;
    if (spins >= kSpins) std::this_thread::yield();
  }
  return true;
}

void take_part(Progress& progress, int thread, int64_t n_phases, const CountTasks& count_tasks,
               const PhaseTask& work) {
  for (int64_t phase = 0, first = 0; phase < n_phases; ++phase) {
    const int64_t end = first + count_tasks(phase);
    int64_t task = progress.claimed.load(std::memory_order_relaxed), finished = 0;
    while (task < end && !progress.failed.load(std::memory_order_relaxed)) {
      if (!progress.claimed.compare_exchange_weak(task, task + 1)) continue;
      work(phase, task - first, thread);
      ++finished;
      task = progress.claimed.load(std::memory_order_relaxed);
    }
    progress.done.fetch_add(finished, std::memory_order_release);
    if (!wait_until_done(progress, end)) return;
    first = end;
  }
}

}  // namespace

void run_phases([[maybe_unused]] int n_threads, int64_t n_phases, const CountTasks& count_tasks,
                const PhaseTask& work) {
  Progress progress;
  std::exception_ptr error;
  std::atomic<int> n_joined{0};
#ifdef _OPENMP
#pragma omp parallel num_threads(n_threads) if (n_threads > 1)
#endif
  try {
    take_part(progress, n_joined++, n_phases, count_tasks, work);
  } catch (...) {
    if (!progress.failed.exchange(true)) error = std::current_exception();
  }
  if (error) std::rethrow_exception(error);
}

void run_tasks(int n_threads, int64_t n_tasks, const Task& work) {
  if (n_tasks == 0) return;
  run_phases(
      std::min<int64_t>(n_threads, n_tasks), 1, [&](int64_t) { return n_tasks; },
      [&](int64_t, int64_t task, int thread) { work(task, thread); });
}

int thread_limit() {
#ifdef _OPENMP
  return omp_get_max_threads();
#else
  return 1;
#endif
}

}  // namespace brisklda
