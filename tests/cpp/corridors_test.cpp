#include <cmath>
#include <random>
#include <vector>

#include "expect.hpp"
#include "trajkit/trajkit.hpp"

using namespace trajkit;

namespace {

/// It comes down or up to the road from x = 0 to x = 1000, and leaves it on the same side.
Matrix ride(double side) {
  return Matrix{{-side * side / 400, side}, {0, 0}, {1000, 0}, {1000 + (side * side / 400), side}};
}

void rides_that_share_a_road_give_one_corridor() {
  const Trajectories trips({ride(-400), ride(-200), ride(200), ride(400)});
  const Corridors found = find_corridors(trips, {10});
  expect(found.corridors.size() == 1 && found.passes.size() == 4, "counts");
  expect(std::abs(found.corridors[0].length - 1000) < 30, "the length of the road");
  expect(std::isnan(found.corridors[0].median_duration) && found.sections.empty(), "no times");
  expect(pieces_of(trips, found).size() == 4, "a piece for each pass");
  const auto parts = shared_parts(Trajectories({ride(-400)}), Trajectories({ride(400)}), 10);
  expect(parts.size() == 1 && std::abs(parts[0].a.end - parts[0].a.start - 1000) < 3, "the road");
}

void bad_arguments_are_refused() {
  using Error = std::invalid_argument;
  const Trajectories one({ride(100)});
  const Trajectories four({ride(-400), ride(-200), ride(200), ride(400)});
  expect(throws<Error>("tolerance", [&] { find_corridors(one, {NAN}); }), "a tolerance of NaN");
  expect(throws<Error>("too small", [&] { find_corridors(one, {1e-12}); }), "a tiny one");
  expect(throws<Error>("n_corridors", [&] { find_corridors(one, {10, 0}); }), "no corridors");
  expect(throws<Error>("hold one", [&] { shared_parts(one, four, 10); }), "a set for a trip");
  expect(throws<TooLarge>("tolerance", [&] { shared_parts(one, one, 1e-12); }), "too fine");
  const Corridors found = find_corridors(four, {10});
  expect(throws<Error>("not of these", [&] { pieces_of(one, found); }), "other trips");
}

void any_small_input_gives_consistent_tables() {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::size_t passes = 0;
  for (int round = 0; round < 150; ++round) {
    const bool on_earth = below(3) == 0;
    const double unit = on_earth ? std::pow(10.0, -below(5)) : std::pow(10.0, 20 * (below(5) - 2));
    const int columns = 2 + below(2);
    std::vector<double> points;
    std::vector<double> times;
    std::vector<Index> offsets{0};
    for (int trip = below(7); trip >= 0; --trip) {
      // Round a ring, with stays, turns, wild positions, gaps and unknown times.
      double angle = below(3);
      double time = 0;
      for (int fix = below(60); fix >= 0; --fix) {
        angle += below(5) == 0 ? -0.3 * below(2) : 0.3;
        const double radius = unit * (below(40) == 0 ? 80 : 5);
        points.insert(points.end(), {(on_earth ? 180 : 0) + (radius * std::cos(angle)),
                                     radius * std::sin(angle)});
        if (columns == 3) points.push_back(unit * below(2));
        time += below(30) == 0 ? 1e5 : below(3);
        times.push_back(below(20) == 0 ? NAN : time);
      }
      offsets.push_back(static_cast<Index>(times.size()));
    }
    const Buffers buffers{points.data(),
                          offsets.data(),
                          below(3) == 0 ? nullptr : times.data(),
                          static_cast<Index>(offsets.size()) - 1,
                          columns,
                          on_earth ? Frame::lonlat : Frame::planar};
    const Trajectories trips(buffers);
    const double tolerance = unit * (on_earth ? 1e5 : 1) * (0.5 + below(4));
    CorridorOptions options;
    if (below(3) > 0) options.tolerance = tolerance;
    if (below(3) == 0) options.n_corridors = 1 + below(3);
    const Corridors found = find_corridors(trips, options);
    expect(found.coverage >= 0 && found.coverage <= 1, "coverage is a share");
    expect(found.lines.size() == static_cast<Index>(found.corridors.size()), "a line for each");
    const Corridors::Pass* last = nullptr;
    for (const Corridors::Pass& pass : found.passes) {
      const bool is_next =
          last != nullptr && last->corridor == pass.corridor && last->trip == pass.trip;
      expect(pass.stretch.start < pass.stretch.end, "a pass has a length");
      expect(!is_next || last->stretch.end <= pass.stretch.start, "passes do not overlap");
      last = &pass;
    }
    expect(pieces_of(trips, found).points().allFinite(), "the pieces");
    passes += found.passes.size();
    const Trajectories a({trips[0]}, trips.frame());
    const Trajectories b({trips[trips.size() - 1]}, trips.frame());
    for (const SharedPart& part : shared_parts(a, b, tolerance)) {
      expect(part.a.start < part.a.end && part.b.start < part.b.end, "a part has a length");
    }
  }
  expect(passes > 200, "many of the inputs have corridors");
}

}  // namespace

int main() {
  return run_tests({rides_that_share_a_road_give_one_corridor, bad_arguments_are_refused,
                    any_small_input_gives_consistent_tables});
}
