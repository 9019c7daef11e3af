#include <cmath>
#include <random>
#include <vector>

#include "expect.hpp"
#include "trajkit/trajkit.hpp"

using namespace trajkit;

namespace {

/// Six legs between x = 0 and x = 100, of 20 steps each.
Matrix shuttle() {
  Matrix log = Matrix::Zero(121, 2);
  for (int k = 0; k < log.rows(); ++k) log(k, 0) = 5 * (20 - std::abs((k % 40) - 20));
  return log;
}

void a_shuttle_gives_a_route_each_way() {
  Matrix log = shuttle();
  log(50, 1) = 1e6;
  const Trajectories logs({log, Matrix{{7, 7}}});
  const Routes found = find_routes(logs);
  expect(found.legs.size() == 6 && found.routes.size() == 2 && found.places.size() == 2, "counts");
  expect(found.wild_rows == std::vector<Index>{50} && found.one_fix_logs == 1, "what is left out");
  const Trajectories legs = legs_of(logs, found);
  for (Index k = 0; k < 6; ++k) {
    const Routes::Leg& leg = found.legs[k];
    expect(leg.first == 20 * k && leg.last == 20 * (k + 1) && leg.number == k + 1, "a leg's fixes");
    expect(leg.route == found.legs[k % 2].route && leg.length == 100, "its route and length");
    expect(found.places[leg.from].x == legs[k](0, 0), "its place");
    expect(legs.count(k) == (k == 2 ? 20 : 21), "its copy");
  }
  expect(found.routes[0].from == found.routes[1].to && found.flows.size() == 2, "the two ways");
  expect(std::isnan(found.routes[0].median_duration) && found.stays.empty(), "no times");
}

void bad_arguments_are_refused() {
  const Trajectories logs({shuttle()});
  RouteOptions options;
  options.vehicles = {1, 2};
  expect(throws<std::invalid_argument>("vehicles", [&] { find_routes(logs, options); }), "count");
  options = {Trajectories({Matrix{{0, 0}, {1, 1}}})};
  expect(throws<std::invalid_argument>("two points", [&] { find_routes(logs, options); }), "line");
  const Trajectories other({Matrix{{0, 0}}});
  expect(throws<std::invalid_argument>("not of these", [&] { legs_of(other, find_routes(logs)); }),
         "other logs");
}

/// Under the sanitizers, this is what finds a wrong index or a cast out of range.
void any_small_input_gives_consistent_tables() {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  for (int round = 0; round < 300; ++round) {
    std::vector<double> points;
    std::vector<double> times;
    std::vector<Index> offsets{0};
    const double unit = std::pow(10.0, below(5) == 0 ? below(240) - 200 : 0);
    for (int log = below(6); log >= 0; --log) {
      for (int k = below(60), x = 0, time = 0; k >= 0; --k) {
        x = below(30) == 0 ? below(1000) : x + ((k / 8) % 2 == 0 ? below(4) : -below(4));
        points.insert(points.end(), {unit * x, unit * below(2)});
        time += below(10) == 0 ? below(500) : below(2);
        times.push_back(below(20) == 0 ? NAN : static_cast<double>(time));
      }
      offsets.push_back(static_cast<Index>(times.size()));
    }
    const Trajectories logs(
        {points.data(), offsets.data(), times.data(), static_cast<Index>(offsets.size()) - 1});
    RouteOptions options;
    if (below(4) == 0) options.places = Trajectories({Matrix{{0, 0}}, Matrix{{10 * unit, 0}}});
    if (below(4) == 0) options.min_stay = 1 + below(100);
    if (below(4) == 0) options.place_radius = unit * (1 + below(5));
    const Routes found = find_routes(logs, options);
    Index on_routes = 0;
    for (const Routes::Route& route : found.routes) on_routes += route.legs;
    const Routes::Leg* last = nullptr;
    for (const Routes::Leg& leg : found.legs) {
      on_routes -= leg.route >= 0 ? 1 : 0;
      expect(last == nullptr || last->source < leg.source || last->last <= leg.first, "order");
      last = &leg;
    }
    expect(on_routes == 0, "the legs of the routes");
    expect(legs_of(logs, found).size() == static_cast<Index>(found.legs.size()), "the copies");
    for (const Routes::Stay& stay : found.stays) expect(stay.start < stay.end, "a stay lasts");
  }
}

}  // namespace

int main() {
  return run_tests({a_shuttle_gives_a_route_each_way, bad_arguments_are_refused,
                    any_small_input_gives_consistent_tables});
}
