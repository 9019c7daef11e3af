#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "routes/legs/areas.hpp"
#include "routes/legs/shape.hpp"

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
};

struct Leg {
  Index log = 0, vehicle = 0;
  std::array<End, 2> ends;
  double length = 0;  ///< along its fixes
  /// Only if the legs are to be grouped.
  std::unique_ptr<const Shape> shape;

  [[nodiscard]] bool is_closed() const { return ends[0].is_closed && ends[1].is_closed; }
};

/// The time between two legs, or at the start or the end of a log. It may last no time at all.
struct Halt {
  Index log = 0, vehicle = 0;
  Point<3> position;
  double start = 0, end = 0;
};

struct Settings {
  /// The extent of a typical leg.
  double scale = 0;
  double place_radius = 0;
  /// Otherwise a place grows beyond the radius where its ends are spread widely.
  bool is_radius_given = false;
  bool group = true;
  std::optional<double> min_stay;
  std::optional<Areas> places;
};

/// Both by log, and then in the order of their fixes. Logs without times have no halts.
struct Cutting {
  std::vector<Leg> legs;
  std::vector<Halt> halts;
  /// The logs seem to be trips that were already cut.
  bool are_trips = false;
};

/// An end's place is set only if it is one of those that are given.
Cutting cut_logs(const Logs& logs, const Scales& scales, const Settings& settings,
                 const Execution& execution);

}  // namespace trajkit::legs
