#include "core/parallel_for.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <exception>
#include <future>
#include <optional>
#include <thread>

#include "core/primary_thread.hpp"

#ifdef _OPENMP
#include <omp.h>

#include "core/text.hpp"
#endif

namespace trajkit {
namespace {

using Clock = std::chrono::steady_clock;
using Body = FunctionRef<void(std::int64_t, Checkpoint&)>;

constexpr auto report_interval = std::chrono::milliseconds(50);
// Waking a thread takes up to 0.1 ms, so each should get five times that to do.
constexpr double work_per_thread = 5e5;
// More would only wait for each other.
constexpr int max_threads_per_core = 4;

struct Stopped : std::exception {};

int default_threads() {
#ifdef _OPENMP
  // A new thread sees OMP_NUM_THREADS, but not what another library has since set on this one.
  static const int configured = std::async(std::launch::async, omp_get_max_threads).get();
  return std::min(configured, omp_get_num_procs());
#else
  return 1;
#endif
}

void report(const Job& job, const Execution& execution, std::int64_t done) {
  if (execution.on_progress) {
    execution.on_progress(job.stage, static_cast<double>(done) / static_cast<double>(job.tasks));
  }
}

void run_here(const Job& job, const Execution& execution, const Body& body) {
  struct {
    const Job& job;
    const Execution& execution;
    std::int64_t task = 0;
    // Set at the first poll, since reading the clock would be much of a short job.
    std::optional<Clock::time_point> due = std::nullopt;

    void operator()() {
      if (due && Clock::now() < *due) return;
      if (due) report(job, execution, task);
      due = Clock::now() + report_interval;
    }
  } poll{job, execution};
  Checkpoint checkpoint(std::ref(poll));
  for (; poll.task < job.tasks; ++poll.task) {
    if (poll.task > 0) poll();
    body(poll.task, checkpoint);
  }
}

// The calling thread stays out of the team, so it can report however long the last task runs.
void run_team(const Job& job, const Execution& execution, const Body& body,
              [[maybe_unused]] int threads) {
  std::atomic<std::int64_t> next{0};
  std::atomic<std::int64_t> done{0};
  std::atomic<bool> stopped{false};
  std::exception_ptr failure;
  const auto stop = [&] {
    if (!stopped.exchange(true)) failure = std::current_exception();
  };
  const auto work = [&] {
    try {
      Checkpoint checkpoint([&] {
        if (stopped) throw Stopped();
      });
      for (std::int64_t task = next++; task < job.tasks && !stopped; task = next++) {
        body(task, checkpoint);
        ++done;
      }
    } catch (...) {
      stop();
    }
  };
  std::future<void> team = run_on_primary_thread([&] {
#ifdef _OPENMP
#pragma omp parallel num_threads(threads)
#endif
    work();
  });
  try {
    while (team.wait_for(report_interval) != std::future_status::ready) {
      report(job, execution, done);
    }
  } catch (...) {
    stop();
  }
  team.get();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

int thread_count(const Execution& execution, double work) {
  require(execution.threads >= 0, "threads is ", execution.threads,
          "; it must be positive, or 0 for all cores");
  static const double most =
      max_threads_per_core * std::max(std::thread::hardware_concurrency(), 1U);
  const double worthwhile = std::min(work / work_per_thread, most);
  if (worthwhile < 2) return 1;
  return std::min(execution.threads > 0 ? execution.threads : default_threads(),
                  static_cast<int>(worthwhile));
}

void parallel_for(const Job& job, const Execution& execution, const Body& body) {
  const auto threads = std::min<std::int64_t>(thread_count(execution, job.work), job.tasks);
  if (threads > 1) {
    run_team(job, execution, body, static_cast<int>(threads));
  } else {
    run_here(job, execution, body);
  }
}

void parallel_ranges(std::string_view stage, std::int64_t count, double work,
                     const Execution& execution,
                     const FunctionRef<void(std::int64_t, std::int64_t, Checkpoint&)>& body) {
  const auto grain = static_cast<std::int64_t>(std::ceil(work_per_thread / std::max(work, 1.0)));
  const Job job{stage, (count + grain - 1) / grain, static_cast<double>(count) * work};
  const auto range = [&](std::int64_t task, Checkpoint& checkpoint) {
    body(task * grain, std::min(count, (task + 1) * grain), checkpoint);
  };
  parallel_for(job, execution, range);
}

}  // namespace trajkit
