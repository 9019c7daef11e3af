#include <cmath>
#include <random>
#include <vector>

#include "expect.hpp"
#include "trajkit/trajkit.hpp"

using namespace trajkit;
using Reason = Deviation::Reason;

namespace {

/// From x = 0 to x = 100, and at that y from x = 40 to x = 60.
Matrix leg_with(double height) {
  Matrix leg = Matrix::Zero(21, 2);
  leg.col(0).setLinSpaced(0, 100);
  leg.col(1).segment(8, 5).setConstant(height);
  return leg;
}

RouteProfiles straight_route(Index legs) {
  return learn_profiles(Trajectories(std::vector<Matrix>(legs, leg_with(0))), Indices::Zero(legs),
                        {Frame::planar, 100});
}

void new_legs_are_judged_by_old_profiles() {
  const Trajectories legs({leg_with(0), leg_with(30), leg_with(0).colwise().reverse(),
                           leg_with(0).topRows(9), leg_with(30)});
  const auto found = find_deviations(legs, Indices{{0, 0, 0, 0, -1}}, straight_route(6));
  expect(found[0].reason == Reason::none && found[0].offset < 1e-9, "a usual leg");
  expect(found[1].reason == Reason::detour && std::abs(found[1].offset - 30) < 1e-9, "a detour");
  expect(found[1].left == 21 + 7 && found[1].back == 21 + 13, "its rows");
  expect(std::abs(found[1].extra_length - (2 * (std::hypot(5, 30) - 5))) < 1e-9, "its length");
  expect(found[2].reason == Reason::wrong_way && found[3].reason == Reason::cut_short, "reasons");
  expect(found[4].route == 0 && found[4].score == found[1].score, "a detour with no label");
}

void a_leg_is_evidence_only_for_others() {
  const Trajectories leg({leg_with(0)});
  const RouteProfiles profiles = straight_route(1);
  expect(find_deviations(leg, Indices{{0}}, profiles)[0].reason == Reason::none, "a new leg");
  expect(std::isnan(find_deviations(leg, Indices{{0}}, profiles, {true})[0].score), "itself");
}

void known_routes_keep_their_profiles() {
  const RouteProfiles known = straight_route(6);
  const RouteProfiles more =
      learn_profiles(Trajectories({leg_with(30), leg_with(-30)}), Indices{{0, 1}}, known);
  expect(more.stations.topLeftCorner(more.offsets[1], 4) == known.stations.leftCols(4), "the old");
  expect(more.routes(1, 0) == 1 && more.cells.rows() > known.cells.rows(), "the new");
}

void bad_arguments_are_refused() {
  const auto refuses = [](const char* words, const Indices& labels, void (*spoil)(RouteProfiles&)) {
    RouteProfiles profiles = straight_route(3);
    spoil(profiles);
    expect(throws<std::invalid_argument>(
               words, [&] { find_deviations(Trajectories({leg_with(0)}), labels, profiles); }),
           words);
  };
  const Indices zero{{0}};
  refuses("labels for", Indices{{0, 0}}, [](RouteProfiles&) {});
  refuses("only 1 routes", Indices{{1}}, [](RouteProfiles&) {});
  refuses("frame", zero, [](RouteProfiles& own) { own.frame = Frame::lonlat; });
  refuses("scale", zero, [](RouteProfiles& own) { own.scale = NAN; });
  refuses("agree in size", zero, [](RouteProfiles& own) { ++own.offsets[1]; });
  refuses("station", zero, [](RouteProfiles& own) { own.stations(1, 1) = NAN; });
  refuses("cell", zero, [](RouteProfiles& own) { own.cells(0, 3) = 256; });
}

/// Under the sanitizers, this is what finds a wrong index or a cast out of range.
void any_small_input_gives_consistent_rows() {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  for (int round = 0; round < 300; ++round) {
    const Index count = 1 + below(14);
    const double unit = std::pow(10.0, below(5) == 0 ? below(240) - 200 : 0);
    Indices offsets = Indices::Zero(count + 1);
    for (Index i = 0; i < count; ++i) offsets[i + 1] = offsets[i] + 1 + below(25);
    Matrix points(offsets[count], 2);
    Vector times(points.rows());
    for (Index k = 0, i = 0; k < points.rows(); ++k) {
      if (k == offsets[i + 1]) ++i;
      const auto x = std::floor(static_cast<double>(k - offsets[i]) / (1 + (round % 3)));
      points.row(k) << unit * (below(20) == 0 ? 0 : x), unit * below(below(6) == 0 ? 40 : 1);
      times[k] = below(20) == 0 ? NAN : std::floor(static_cast<double>(k) / 2);
    }
    const Trajectories legs({points.data(), offsets.data(), times.data(), count});
    const Indices labels = Indices::NullaryExpr(count, [&] { return below(3) - 1; });
    const double scale = std::pow(10.0, below(4) == 0 ? below(80) - 40 : 1);
    const RouteProfiles profiles = learn_profiles(legs, labels, {Frame::planar, scale});
    const DeviationOptions options{below(2) == 0, Indices::Zero(count)};
    for (const Deviation& leg : find_deviations(legs, labels, profiles, options)) {
      expect(!(leg.score < 0) && !std::isinf(leg.score) && !(leg.driven > 1), "the ranges");
      expect(leg.farthest < points.rows() && leg.back < points.rows(), "the rows");
      expect(leg.left < 0 || leg.left < leg.farthest, "it leaves first");
      expect(leg.back < 0 || leg.back > leg.farthest, "it is back last");
    }
  }
}

}  // namespace

int main() {
  return run_tests({new_legs_are_judged_by_old_profiles, a_leg_is_evidence_only_for_others,
                    known_routes_keep_their_profiles, bad_arguments_are_refused,
                    any_small_input_gives_consistent_rows});
}
