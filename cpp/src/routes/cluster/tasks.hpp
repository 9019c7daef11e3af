#pragma once

#include <cstddef>
#include <string_view>

#include "core/parallel_for.hpp"

namespace trajkit::clustering {

/// Calls `body(i, inner)` for each i below `count`, in parallel. Calls that it makes with `inner`
/// stay on its thread, and stop when the whole is stopped.
template <class Body>
void each_task(std::size_t count, const Execution& execution, Body body) {
  // In rough nanoseconds, for a few dozen distances.
  constexpr double task_work = 3e4;
  constexpr std::string_view stage = "clustering";
  // Many short loops in a row would else never report.
  if (execution.on_progress) execution.on_progress(stage, 0);
  const Job job{stage, static_cast<std::int64_t>(count), task_work * static_cast<double>(count)};
  parallel_for(job, execution, [&](std::int64_t task, Checkpoint& checkpoint) {
    const auto poll = [&](std::string_view, double) { checkpoint.spend(Checkpoint::interval + 1); };
    body(task, Execution{1, execution.instruction_set, poll});
  });
}

}  // namespace trajkit::clustering
