// The public headers, as a C++ caller without Python uses them.

#include <cmath>
#include <cstdint>
#include <vector>

#include "expect.hpp"
#include "trajkit/trajkit.hpp"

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

void rows_are_ordered_and_a_log_is_cleaned() {
  const std::vector<std::int32_t> owners{1, 0, -1, 1, 0, 1};
  const std::vector<double> clock{5, 2, 0, 3, 2, 3};
  const FixOrder order = order_fixes({owners.data(), 6}, 3, {clock.data(), 6});
  expect(order.rows == Indices{{1, 4, 3, 5, 0}} && order.offsets == Indices{{0, 2, 5, 5}}, "order");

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
}

}  // namespace

int main() {
  return run_tests({the_worked_example, borrowed_buffers_are_matched_with_their_times,
                    rows_are_ordered_and_a_log_is_cleaned, bad_input_throws});
}
