#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

#include "trajkit/execution.hpp"

namespace trajkit {

/// A cancellation point for a long loop. Work is counted in rough nanoseconds.
class Checkpoint {
 public:
  explicit Checkpoint(std::function<void()> poll) : poll_(std::move(poll)) {}

  /// Throws if the call has been stopped.
  void spend(std::int64_t work) {
    left_ -= work;
    if (left_ < 0) {
      left_ = interval;
      poll_();
    }
  }

  /// Rare enough to cost nothing, and still often enough if an estimate is 100 times too low.
  static constexpr std::int64_t interval = 1 << 18;

 private:
  std::function<void()> poll_;
  std::int64_t left_ = interval;
};

/// A `std::function` that refers to its argument, and so allocates nothing. For parameters only.
template <class Signature>
struct FunctionRef : std::function<Signature> {
  template <class Function>
  FunctionRef(const Function& body) : std::function<Signature>(std::cref(body)) {}
};

struct Job {
  std::string_view stage;
  std::int64_t tasks = 1;
  /// Of all tasks together, in rough nanoseconds. A small job stays on the calling thread.
  double work = 0;
};

/// The number of threads that `work` is worth under these settings.
int thread_count(const Execution& execution, double work);

/// Runs `body` once for each task, handing tasks out in order as threads fall free. The first
/// exception, from `body` or from `on_progress`, stops all threads and is thrown here.
void parallel_for(const Job& job, const Execution& execution,
                  const FunctionRef<void(std::int64_t task, Checkpoint&)>& body);

/// `parallel_for` over the ranges [begin, end) of `count` items that each cost `work`.
void parallel_ranges(std::string_view stage, std::int64_t count, double work,
                     const Execution& execution,
                     const FunctionRef<void(std::int64_t, std::int64_t, Checkpoint&)>& body);

/// The same with `body(i, checkpoint)` for each item.
template <class Body>
void parallel_each(std::string_view stage, std::int64_t count, double work,
                   const Execution& execution, Body body) {
  parallel_ranges(stage, count, work, execution, [&](auto begin, auto end, Checkpoint& checkpoint) {
    for (std::int64_t i = begin; i < end; ++i) body(i, checkpoint);
  });
}

/// Runs `body` on the calling thread, with a checkpoint.
inline void run_serially(std::string_view stage, const Execution& execution,
                         const FunctionRef<void(Checkpoint&)>& body) {
  parallel_for({stage}, execution, [&](std::int64_t, Checkpoint& checkpoint) { body(checkpoint); });
}

}  // namespace trajkit
