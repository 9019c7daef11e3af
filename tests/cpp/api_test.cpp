// The public headers, as a C++ caller without Python uses them.

#include <cmath>
#include <cstdint>
#include <future>
#include <vector>

#include "expect.hpp"
#include "scenes.hpp"

namespace {

using namespace trajkit;

void the_worked_example() {
  const Trajectories pair({Matrix{{0, 1}, {3, 1}, {7, 1}, {9, 1}, {10, 1}},
                           Matrix{{0, 1}, {2, 1}, {4, 1}, {8, 1}, {10, 1}}});
  const Trajectories routes = resample(pair, 2);
  const Matrix expected{{0, 1}, {2, 1}, {4, 1}, {6, 1}, {8, 1}, {10, 1}};
  expect(routes.count() == 12 && routes[0] == expected && routes[1] == expected, "SIT points");
  expect(routes.step() == 2 && pdist(routes)[0] == 0, "no distance after resampling");
  expect(std::abs(pdist(pair, {Metric::bmed, NoStep{}})[0] - std::sqrt(11.0 / 5)) < 1e-12,
         "raw distance");
}

void borrowed_buffers_are_matched_with_their_times() {
  const std::vector<double> points{0, 0, 100, 0};
  const std::vector<double> times{0, 10};
  const std::vector<Index> offsets{0, 2};
  const Trajectories road(
      Buffers{points.data(), offsets.data(), times.data(), 1, 2, Frame::planar, {}});
  expect(road.points().data() == points.data(), "buffers are not copied");
  const Match found = match(Trajectories({Matrix{{20, 1}, {30, 1}}}), road, {Metric::bmed, 5.0});
  expect(found.offset == 4 && std::abs(found.distance - 1) < 1e-12, "the place of the match");
  expect(std::abs(found.start_time.value_or(0) - 2) < 1e-12, "the time of the match");
}

void maps_go_in_and_results_go_to_the_callers_memory() {
  const Matrix points{{0, 0}, {8, 0}, {0, 3}, {8, 3}, {0, 7}, {8, 7}};
  const Indices offsets{{0, 2, 4, 6}};
  const Trajectories lines({points.data(), 6, 2}, {offsets.data(), 4});
  expect(lines.size() == 3 && lines[1].data() == &points(2, 0), "maps are not copied");
  const Trajectories copied(Eigen::MatrixXf(points.cast<float>()), Eigen::Vector4i(0, 2, 4, 6));
  expect(copied.size() == 3 && copied.points() == points, "column-major floats are converted");
  std::vector<double> values(9, -1);
  pdist_into({values.data(), 3}, lines, {Metric::bmed, 2.0});
  expect(values == std::vector<double>{3, 7, 4, -1, -1, -1, -1, -1, -1}, "the condensed form");
  cdist_into({values.data(), 3, 3}, lines, lines, {Metric::bmed, 2.0});
  expect(values == std::vector<double>{0, 3, 7, 3, 0, 4, 7, 4, 0}, "the matrix");

  using Error = std::invalid_argument;
  expect(throws<Error>("room for 2 pairs", [&] { pdist_into({values.data(), 2}, lines); }),
         "too little room");
  expect(throws<Error>("is 9 by 1", [&] { cdist_into({values.data(), 9, 1}, lines, lines); }),
         "another shape");
  expect(throws<Error>("offsets must end",
                       [&] { Trajectories({points.data(), 5, 2}, {offsets.data(), 4}); }),
         "offsets past the points");
}

void many_threads_may_call_at_once() {
  const Trajectories trips = waves(150, 0);
  const Matrix tracks = two_motions(120, 12);
  const auto run = [&](int threads) {
    const Execution execution{threads};
    const motion::Model model = motion::Model::shipped();
    return std::tuple(pdist(trips, {}, execution),
                      motion::segment(tracks, {}, execution).confidence,
                      motion::embed(tracks, model, execution));
  };
  // They start before any other call, so that they also race to set up what is made on first use.
  std::vector<std::future<decltype(run(1))>> callers;
  for (const int threads : {0, 1, 2, 3, 2, 3})
    callers.push_back(std::async(std::launch::async, run, threads));
  const auto alone = run(1);
  for (auto& caller : callers) expect(caller.get() == alone, "each gets the same bits");
}

void rows_are_ordered_and_a_log_is_cleaned() {
  const std::vector<std::int32_t> owners{1, 0, -1, 1, 0, 1};
  const std::vector<double> clock{3, 2, 0, 5, 2, 3};
  const FixOrder order = order_fixes({owners.data(), 6}, 3, {clock.data(), 6});
  expect(order.rows == Indices{{1, 4, 0, 5, 3}} && order.offsets == Indices{{0, 2, 5, 5}}, "order");

  // Eastwards across midnight, in seconds of the day.
  const std::vector<std::int32_t> one(5, 0);
  const Vector day{{86380, 86390, 0, 10, 20}};
  const Matrix places{{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}};
  const FixOrder wrapped =
      order_fixes({one.data(), 5}, 1, {day.data(), 5},
                  {{places.data(), 5, 2}, false, 0, {{86400, 86400, 0, 86400}}});
  expect(wrapped.rows == Indices{{0, 1, 2, 3, 4}} &&
             wrapped.corrections == Vector{{0, 0, 86400, 86400, 86400}},
         "a clock that wraps");

  // A fix a second and a metre. The fifth is far off, and the ninth follows a long pause.
  const Vector times{{0, 1, 2, 3, 4, 5, 6, 7, 900, 901, 902, 903}};
  Matrix points = Matrix::Zero(12, 2);
  points.col(0) = times;
  points(4, 1) = 5000;
  const std::vector<Index> offsets{0, 12};
  const Fates fates = clean(
      Trajectories(Buffers{points.data(), offsets.data(), times.data(), 1, 2, Frame::planar, {}}));
  expect(Fate{fates[4]} == Fate::jump && Fate{fates[8]} == Fate::after_gap &&
             (fates.array() != 0).count() == 2,
         "fates");
}

void bad_input_throws() {
  const Matrix line{{0, 0}, {9, 0}};
  const auto second = [&](const Matrix& bad) {
    return [=] { Trajectories({line, bad}, Frame::lonlat); };
  };
  expect(throws<InvalidTrajectory>("trajectory 1: point 0 has latitude 121",
                                   second(Matrix{{31, 121}})),
         "latitude");
  expect(throws<InvalidTrajectory>("trajectory 1: it has no points", second(Matrix(0, 2))),
         "empty");
  expect(throws<InvalidTrajectory>("trajectory 1: it has 9 columns", second(Matrix::Zero(2, 9))),
         "shape");
  expect(throws<TooLarge>("larger step", [&] { resample(Trajectories({line}), 1e-15); }), "size");
  // It is refused before a point is read.
  const Indices vast{{0, max_points + 1}};
  expect(throws<TooLarge>("1000000001 points, and the limit",
                          [&] { Trajectories({line.data(), vast[1], 2}, {vast.data(), 2}); }),
         "points");
}

}  // namespace

int main() {
  return run_tests({many_threads_may_call_at_once, the_worked_example,
                    maps_go_in_and_results_go_to_the_callers_memory,
                    borrowed_buffers_are_matched_with_their_times,
                    rows_are_ordered_and_a_log_is_cleaned, bad_input_throws});
}
