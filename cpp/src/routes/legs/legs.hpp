#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "routes/legs/areas.hpp"
#include "routes/legs/shape.hpp"
#include "routes/legs/votes.hpp"

namespace trajkit::legs {

/// Where a leg begins or ends.
struct End {
  Point<3> position;
  Index row = 0;  ///< among the points of the set
  /// The vehicle stays or turns there. Otherwise the recording may have cut the leg short.
  bool is_closed = false;
  Index place = -1;
  /// The root mean square distance of that place's ends from its centre.
  double spread = 0;

  [[nodiscard]] bool shares_place(const End& other) const {
    return place >= 0 && place == other.place;
  }
};

struct Leg {
  Index log = 0, vehicle = 0;
  std::array<End, 2> ends;
  double length = 0;  ///< along its fixes
  /// Only if `Logs::needs_shapes`.
  std::shared_ptr<const Shape> shape;

  [[nodiscard]] bool is_closed() const { return ends[0].is_closed && ends[1].is_closed; }
};

/// The time between two legs, or at the start or the end of a log. It may last no time at all.
struct Halt {
  Index log = 0, vehicle = 0;
  Point<3> position;
  /// Rows among the points of the set.
  Index first = 0, last = 0;
};

/// What decides where logs are cut.
struct Settings {
  /// The extent of a typical leg.
  double scale = 0;
  double place_radius = 0;
  /// Otherwise a place grows beyond the radius where its ends are spread widely.
  bool is_radius_given = false;
  /// Then `places` are all that there are, and every visit to one is a cut.
  bool are_places_given = false;
  /// The logs are trips that were already cut.
  bool are_trips = false;
  std::optional<double> min_stay;
  Areas places{{}};
  Votes votes;

  /// The radius of a place, if the user has said how small a place or a stay may be.
  [[nodiscard]] std::optional<double> asked_radius() const {
    return is_radius_given || min_stay ? std::optional(place_radius) : std::nullopt;
  }
};

/// The usual radius of a place, and that of the spots that are voted on, as shares of the scale.
inline constexpr double place_share = 0.02;
inline constexpr double spot_radius = 0.03;

/// Both by log, and then in the order of their fixes. Logs without times have no halts.
struct Cutting {
  std::vector<Leg> legs;
  std::vector<Halt> halts;
};

/// Cuts each log by itself. An end's place is set only if it is one of those that are given.
Cutting cut_logs(const Logs& logs, const Scales& scales, const Settings& settings,
                 const Execution& execution);

/// The same, after the fleet has added its votes. The first logs also show whether they are trips.
Cutting learn_cuts(const Logs& logs, const Scales& scales, bool are_first, Settings& settings,
                   const Execution& execution);

}  // namespace trajkit::legs
