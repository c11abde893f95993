// Running tasks on OpenMP threads, in phases that follow one another.
//
// A phase ends when its tasks are done, not when every thread has reached a barrier. A thread that
// the system has parked therefore holds up no one unless it holds a task, and a waiting thread soon
// gives its core away. Both keep a fit fast on a busy machine.
#pragma once

#include <cstdint>
#include <functional>

namespace brisklda {

using CountTasks = std::function<int64_t(int64_t phase)>;  // at least 1
using PhaseTask = std::function<void(int64_t phase, int64_t task, int thread)>;
using Task = std::function<void(int64_t task, int thread)>;

// The first exception stops the work, and is thrown again here.
void run_phases(int n_threads, int64_t n_phases, const CountTasks& count_tasks,
                const PhaseTask& work);

void run_tasks(int n_threads, int64_t n_tasks, const Task& work);

// OpenMP's own limit, which OMP_NUM_THREADS and threadpoolctl set. 1 without OpenMP.
int thread_limit();

}  // namespace brisklda
