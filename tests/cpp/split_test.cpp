#include <cstdint>
#include <vector>

#include "expect.hpp"
#include "trajkit/trajkit.hpp"

using namespace trajkit;

namespace {

/// A bus on the equator, with a fix every 10 s and 111 m. It drives twice, a day apart.
struct TwoDrives {
  std::vector<double> points, times;
  std::vector<Index> offsets{0, 200};

  /// The second drive starts at that fix of the first, or beyond its end.
  explicit TwoDrives(int restart, double second = 1) {
    for (int k = 0; k < 200; ++k) {
      points.insert(points.end(), {0.001 * (k < 100 ? k : k - 100 + restart), 0});
      times.push_back(second * (1.7e9 + (10 * k) + (k < 100 ? 0 : 86400)));
    }
  }

  [[nodiscard]] Trajectories set() const {
    return Trajectories(Buffers{points.data(), offsets.data(), times.data(), 1, 2, Frame::lonlat});
  }
};

std::vector<Index> listed(const Indices& values) { return {values.begin(), values.end()}; }

void a_log_is_cut_at_its_gap_in_any_unit_of_time() {
  for (const double second : {1.0, 1e3, 1e9}) {
    const TwoDrives log(0, second);
    expect(second_of(log.set().times()) == second, "the unit is found");
    const Split found = split(log.set());
    expect(listed(found.sources) == std::vector<Index>{0, 0}, "both trips are from the log");
    expect(listed(found.first) == std::vector<Index>{0, 100}, "the first fixes");
    expect(listed(found.last) == std::vector<Index>{99, 199}, "the last fixes");
    expect(found.trips.points().data() == log.points.data(), "nothing is copied");

    SplitOptions options;
    options.max_gap = 90'000;
    expect(split(log.set(), options).trips.size() == 1, "durations are in seconds");
  }
}

void a_jump_is_dropped_and_counted() {
  TwoDrives log(0);
  log.points[(2 * 150) + 1] = 1;
  const Split found = split(log.set());
  expect(found.dropped.jumps == 1 && !found.kept[150] && found.kept.count() == 199, "one jump");
  expect(found.trips.count(1) == 99 && found.last[1] == 199, "the range spans it");
  expect(found.trips[1].row(50) == log.set()[0].row(151), "the points close up");
  expect(found.trips.times()[150] == log.times[151], "so do the times");
}

void a_trip_is_cut_only_where_it_starts_over() {
  const auto count = [](int restart, IdLevel level) {
    SplitOptions options;
    options.id_levels = {level};
    return split(TwoDrives(restart).set(), options).trips.size();
  };
  expect(count(0, IdLevel::trip) == 2, "it starts over");
  expect(count(103, IdLevel::trip) == 1, "it goes on");
  expect(count(103, IdLevel::log) == 2, "a log is cut there too");
  expect(count(0, IdLevel::whole) == 1, "a whole trip never is");
}

void labels_cut_and_exclude() {
  const TwoDrives log(0);
  std::vector<std::int32_t> labels(200, -1);
  for (int k = 10; k < 30; ++k) labels[k] = k / 20;
  SplitOptions options;
  options.split_on = labels.data();
  const Split found = split(log.set(), options);
  expect(listed(found.first) == std::vector<Index>{10, 20}, "a trip for each label");
  expect(found.dropped.excluded == 180, "the rest is excluded");
}

void bad_input_is_refused() {
  TwoDrives log(0);
  const auto refuses = [&](const char* words, const SplitOptions& options) {
    expect(throws<std::invalid_argument>(words, [&] { split(log.set(), options); }), words);
  };
  SplitOptions options;
  options.contradicted = {0};
  refuses("trajectory 0: its positions leap back and forth", options);
  options.contradicted = {1};
  refuses("positions in the set", options);
  options.id_levels.resize(2);
  refuses("one entry for each trajectory", options);
  options.stop_radius = 5;
  refuses("stop_radius needs split_stops", options);
  log.times[7] = 0;
  refuses("its time goes back at point 7", {});
}

}  // namespace

int main() {
  return run_tests({a_log_is_cut_at_its_gap_in_any_unit_of_time, a_jump_is_dropped_and_counted,
                    a_trip_is_cut_only_where_it_starts_over, labels_cut_and_exclude,
                    bad_input_is_refused});
}
