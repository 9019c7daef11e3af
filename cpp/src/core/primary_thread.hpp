#pragma once

#include <functional>
#include <future>

namespace trajkit {

/// Runs `job`, which must not throw, on a thread of ours that can be the primary thread of an
/// OpenMP team.
///
/// OpenMP keeps a pool for each thread that has started a team, and a forked child would wait for
/// ever on the pool of its parent. So teams never start from a caller's thread, and a child gets
/// new primary threads. They are kept between calls, since a new pool can take several milliseconds
/// to spread over the cores. There are as many as there have been calls at one time.
std::future<void> run_on_primary_thread(std::function<void()> job);

}  // namespace trajkit
