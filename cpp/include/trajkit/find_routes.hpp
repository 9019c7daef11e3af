#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "trajkit/deviations.hpp"
#include "trajkit/execution.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

// Lengths are in the unit of the points, or in metres. Times and durations are in the unit of the
// set's times, and NaN if they are unknown. A position is in the set's frame.

struct RouteOptions {
  /// Places that are known, in the frame of the logs. Each is one point, or the three or more
  /// vertices of a polygon. Every visit to one ends a leg, and no other places are looked for.
  std::optional<Trajectories> places = std::nullopt;
  /// Every stay of this length ends a leg, and no shorter one does. With `places`, a shorter visit
  /// does not either.
  std::optional<double> min_stay = std::nullopt;
  /// How far from a place's centre a vehicle is still there.
  std::optional<double> place_radius = std::nullopt;
  /// Without it only stays, legs and places are found.
  bool group = true;
  /// Leave out wild positions, as `split` does. It is needless for logs that have been through
  /// that.
  bool drop_jumps = true;
  /// One second in the unit of the times. By default it is `second_of(logs.times())`.
  std::optional<double> second = std::nullopt;
  /// A number for the vehicle of each log, or none if each is its own.
  std::vector<Index> vehicles = {};  // NOLINT(readability-redundant-member-init)
};

namespace legs {
struct SharedModel;
}

/// What was learnt from some logs: their scales, places and routes. See route_model.hpp for its
/// uses. It is immutable, and copies share their memory.
struct RouteModel {
  std::shared_ptr<const legs::SharedModel> contents;

  /// For each route, the points of its most typical leg.
  [[nodiscard]] const Trajectories& lines() const;
};

struct Routes {
  /// The fixes from `first` to `last`, both included, of log `source`, less the wild ones. Two legs
  /// share the fix at which one turns into the next.
  struct Leg {
    Index source, first, last;
    Index vehicle;
    Index number;    ///< among its vehicle's in time order, from 1
    Index route;     ///< or -1
    Index from, to;  ///< places, or -1
    double length, start, end;
    /// The recording began after its start, or stopped before its end.
    bool cut_short;
  };

  struct Route {
    Index from, to;     ///< places, or -1
    Index typical_leg;  ///< or -1 if it has none of these legs
    Index legs = 0, vehicles = 0;
    /// These three leave out the legs that are cut short. The length is the median.
    double length = 0, median_duration = 0, p90_duration = 0;
    double first_seen = 0, last_seen = 0;
  };

  struct Place {
    double x, y, radius;
    Index departures = 0, arrivals = 0;
  };

  struct Stay {
    Index source;  ///< the log in which it begins
    Index place;   ///< or -1
    double x, y, start, end;
  };

  /// The legs of one route from one place to another, and their share of all between the two.
  struct Flow {
    Index from, to, route, legs;
    double share;
  };

  std::vector<Leg> legs;      ///< in the order of their fixes
  std::vector<Route> routes;  ///< by falling number of legs
  std::vector<Place> places;  ///< as given, or by falling number of departures and arrivals
  std::vector<Stay> stays;    ///< by vehicle and time; none without times
  std::vector<Flow> flows;    ///< by place, and then by falling number of legs
  /// The extent of a typical leg, of which all other lengths in the method are multiples.
  double scale = 0;
  Index still_logs = 0, one_fix_logs = 0;
  /// The rows among the points of the logs that were left out as wild positions.
  std::vector<Index> wild_rows;
  RouteModel model;
  /// Set it from `learn_profiles` to have it saved with the model.
  std::optional<RouteProfiles> profiles;
  /// Any text of the caller's, which is saved with the model. Python keeps its names here.
  std::string attachment;
};

/// Cuts logs into legs at stays and turnarounds, and groups the legs into routes by their ends and
/// shapes; docs/internals/routes.md has the method. It takes trips that are already cut too, and
/// needs no times. No number in the result depends on the order of the logs, except those of logs
/// and legs. Time and memory are bounded for each fix and each leg.
///
/// The set must not be resampled. It throws `InvalidTrajectory` if times go back.
Routes find_routes(const Trajectories& logs, const RouteOptions& options = {},
                   const Execution& execution = {});

/// A copy of the fixes of each leg. `routes` is what `find_routes` gave for these logs.
Trajectories legs_of(const Trajectories& logs, const Routes& routes);

}  // namespace trajkit
