#include "core/parallel_for.hpp"

#include <algorithm>
#include <cstdint>
#include <thread>
#include <vector>

#include "expect.hpp"

namespace {

using namespace trajkit;

constexpr double much_work = 1e9;

void spin(Checkpoint& checkpoint) {
  for (;;) checkpoint.spend(1);
}

void every_item_is_visited_once() {
  for (const int threads : {1, 3}) {
    std::vector<int> visits(100003);
    parallel_ranges("", 100003, 1000, {threads}, [&](std::int64_t begin, std::int64_t end, auto&) {
      for (std::int64_t i = begin; i < end; ++i) ++visits[i];
    });
    expect(std::count(visits.begin(), visits.end(), 1) == 100003, "one visit each");
  }
}

void a_failure_stops_the_other_tasks() {
  const auto run = [] {
    parallel_for({"", 9, much_work}, {3}, [](std::int64_t task, Checkpoint& checkpoint) {
      if (task == 0) throw std::domain_error("first");
      spin(checkpoint);
    });
  };
  expect(throws<std::domain_error>("first", run), "the task's own exception arrives");
}

void a_report_can_stop_a_task_that_never_ends() {
  for (const int threads : {1, 2}) {
    const auto caller = std::this_thread::get_id();
    const Execution execution{threads, {}, [&](std::string_view stage, double) {
                                expect(std::this_thread::get_id() == caller,
                                       "reports come on the calling thread");
                                throw std::domain_error(std::string(stage));
                              }};
    const auto run = [&] {
      parallel_for({"stage", 2, much_work}, execution,
                   [](std::int64_t task, Checkpoint& checkpoint) {
                     if (task == 1) spin(checkpoint);
                   });
    };
    expect(throws<std::domain_error>("stage", run), "the report's exception arrives");
  }
}

}  // namespace

int main() {
  return run_tests({every_item_is_visited_once, a_failure_stops_the_other_tasks,
                    a_report_can_stop_a_task_that_never_ends});
}
