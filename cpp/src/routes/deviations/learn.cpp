#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.hpp"
#include "routes/deviations/centre_line.hpp"
#include "routes/deviations/profiles.hpp"
#include "routes/deviations/traffic.hpp"
#include "routes/geometry/order.hpp"

namespace trajkit {
namespace deviations {
namespace {

// A route is learned from at most so many legs.
constexpr Index max_sample = 96;
// The first guess of its line is the medoid of so many of those, compared at so many points.
constexpr Index medoid_legs = 16;
constexpr Index medoid_points = 16;
// Stations are this share of the scale apart, or more where each would have under so many fixes.
constexpr double station_share = 0.005;
constexpr double station_fixes = 2;
constexpr double max_stations = 512;
// More than this many for each step of a leg would only follow the noise.
constexpr double stations_per_step = 3;
// The line is moved to the middle of its legs so many times.
constexpr int centring_rounds = 3;
// Of fewer legs than this at a station, one alone could draw the line away.
constexpr Index min_centring_legs = 3;
// A step passes the stations between its ends, unless that way is this many times as long.
constexpr double max_step_stretch = 2;
// The share of the legs that keep within the spread.
constexpr double spread_quantile = 0.67;
// Spreads are widened, at most so many times, until the median leg keeps within this many of them.
constexpr double max_widening = 4;
constexpr double usual_peak = 1.5;
// The standard deviation of a normal distribution over its median absolute deviation.
constexpr double deviations_per_mad = 1.4826;

/// How one leg passes a station.
struct Pass {
  /// From the line to the leg. It is interpolated between fixes, so a step cuts no corner.
  Point<3> shift;
  /// The larger offset of the two fixes.
  double offset;
  double pace;
  Index leg;
};

std::vector<std::vector<Pass>> passes_of(const std::vector<Track>& tracks, const CentreLine& line,
                                         double scale, Checkpoint& checkpoint) {
  std::vector<std::vector<Pass>> passes(line.stations().size());
  for (Index leg = 0; leg < size_of(tracks); ++leg) {
    const Track& track = tracks[leg];
    const auto feet = line.locate(track, same_road_share * scale);
    checkpoint.spend(300 * track.size());
    for (Index k = 1; k < track.size(); ++k) {
      const auto& from = feet[k - 1];
      const auto& to = feet[k];
      const double span = to.position() - from.position();
      if (span < 0 || line.along(to) - line.along(from) > max_step_stretch * track.step(k))
        continue;
      const Point<3> before = track.points[k - 1] - line.point(from);
      const Point<3> after = track.points[k] - line.point(to);
      for (Index station = from.station(); station <= to.station(); ++station) {
        const double ahead = static_cast<double>(station) - from.position();
        const double share = span > 0 ? std::clamp(ahead / span, 0.0, 1.0) : 0;
        const Pass pass{before + (share * (after - before)),

                        std::max(from.offset, to.offset),
                        (track.times[k] - track.times[k - 1]) / track.step(k), leg};
        std::vector<Pass>& own = passes[station];
        if (own.empty() || own.back().leg != leg) {
          own.push_back(pass);
        } else if (pass.offset < own.back().offset) {
          own.back() = pass;
        }
      }
    }
  }
  return passes;
}

const Track& medoid_of(const std::vector<Track>& tracks) {
  const IndexList chosen = evenly_spaced(size_of(tracks), medoid_legs);
  std::vector<std::vector<Point<3>>> shapes;
  shapes.reserve(chosen.size());
  for (const Index k : chosen) shapes.push_back(tracks[k].evenly(medoid_points));
  // Of two legs, the one whose ends are farther apart is less likely to be cut short.
  std::vector<std::pair<double, double>> merits;
  merits.reserve(chosen.size());
  for (const auto& shape : shapes) {
    double sum = 0;
    for (const auto& other : shapes) {
      for (Index k = 0; k < medoid_points; ++k) sum += (shape[k] - other[k]).norm();
    }
    merits.emplace_back(-sum, (shape.back() - shape.front()).norm());
  }
  return tracks[chosen[by_falling(merits)[0]]];
}

Point<3> median_shift(const std::vector<Pass>& passes) {
  const Index count = size_of(passes);
  if (count < min_centring_legs) return Point<3>::Zero();
  Point<3> shift;
  std::vector<double> values(count);
  for (int axis = 0; axis < 3; ++axis) {
    for (Index k = 0; k < count; ++k) values[k] = passes[k].shift[axis];
    const double below = value_at_rank(values, (count - 1) / 2);
    shift[axis] = (below + value_at_rank(values, count / 2)) / 2;
  }
  return shift;
}

CentreLine centre_of(const std::vector<Track>& tracks, double scale, Checkpoint& checkpoint) {
  double fixes = 0;
  for (const Track& track : tracks) fixes += static_cast<double>(track.size());
  const Track& medoid = medoid_of(tracks);
  const double count =
      std::min({medoid.length() / (station_share * scale), fixes / station_fixes,
                stations_per_step * fixes / static_cast<double>(tracks.size()), max_stations});
  CentreLine line(medoid.evenly(2 + static_cast<Index>(count)));
  for (int round = 0; round < centring_rounds; ++round) {
    const auto passes = passes_of(tracks, line, scale, checkpoint);
    std::vector<Point<3>> shifts(passes.size());
    std::transform(passes.begin(), passes.end(), shifts.begin(), median_shift);
    std::vector<Point<3>> stations = line.stations();
    // The shifts are smoothed, since their noise would add up to a zigzag.
    for (Index k = 0, last = size_of(stations) - 1; k <= last; ++k) {
      stations[k] +=
          (shifts[std::max<Index>(k - 1, 0)] + (2 * shifts[k]) + shifts[std::min(k + 1, last)]) / 4;
    }
    line = CentreLine(std::move(stations));
  }
  return line;
}

struct Profile {
  Matrix stations = Matrix(0, 5);
  double legs = 0;
  double duration_deviation = 0;
};

/// Scales the paces until the median leg is on time, since medians leave out the waits that only
/// some legs have. Widens the spreads likewise, for receivers whose errors have long tails.
void calibrate(const std::vector<Track>& tracks, const CentreLine& line, double scale,
               Profile& profile) {
  auto spreads = profile.stations.col(spread_column);
  Vector sorted = spreads;
  spreads = spreads.cwiseMax(quantile(sorted, 0.5));
  std::vector<double> ratios;
  std::vector<double> peaks(tracks.size());
  for (Index leg = 0; leg < size_of(tracks); ++leg) {
    const auto feet = line.locate(tracks[leg], same_road_share * scale);
    for (const auto& foot : feet) {
      const double spread = spreads[foot.station()];
      if (spread > 0 && !line.is_end(foot)) peaks[leg] = std::max(peaks[leg], foot.offset / spread);
    }
    const auto [taken, usual] = timing_of(tracks[leg], feet, profile.stations, scale);
    if (taken > 0 && usual > 0) ratios.push_back(std::log(taken) - std::log(usual));
  }
  spreads *= std::clamp<double>(quantile(peaks, 0.5) / usual_peak, 1.0, max_widening);
  if (ratios.empty()) return;
  const double middle = quantile(ratios, 0.5);
  for (double& ratio : ratios) ratio = std::abs(ratio - middle);
  profile.stations.col(pace_column) *= std::exp(middle);
  profile.duration_deviation = deviations_per_mad * quantile(ratios, 0.5);
}

Profile profile_of(const std::vector<Track>& tracks, double scale, Checkpoint& checkpoint) {
  const CentreLine line = centre_of(tracks, scale, checkpoint);
  const auto passes = passes_of(tracks, line, scale, checkpoint);
  Profile profile{Matrix(size_of(passes), 5)};
  std::vector<double> offsets;
  std::vector<double> paces;
  for (Index k = 0; k < size_of(passes); ++k) {
    offsets.clear();
    paces.clear();
    for (const Pass& pass : passes[k]) {
      offsets.push_back(pass.offset);
      if (std::isfinite(pass.pace) && pass.pace >= 0) paces.push_back(pass.pace);
    }
    profile.stations.row(k) << line.stations()[k].transpose(),
        offsets.empty() ? 0 : quantile(offsets, spread_quantile),
        paces.empty() ? Deviation::unknown : quantile(paces, 0.5);
  }
  calibrate(tracks, line, scale, profile);
  return profile;
}

}  // namespace
}  // namespace deviations

RouteProfiles learn_profiles(const Trajectories& legs, const Indices& labels,
                             const RouteProfiles& known, const Execution& execution) {
  using namespace deviations;
  check_legs(legs, labels, known);
  if (legs.size() == 0) return known;
  std::vector<IndexList> members = members_of(labels);
  members.resize(std::max(size_of(members), known.routes.rows()));
  std::vector<Profile> profiles(members.size());
  const Converter converter(legs.frame(), legs.dimensions(), execution);
  const Job job{"learning routes", size_of(members), 1e3 * static_cast<double>(legs.count())};
  parallel_for(job, execution, [&](Index route, Checkpoint& checkpoint) {
    IndexList& own = members[route];
    const auto count = static_cast<double>(own.size());
    if (route < known.routes.rows() && known.routes(route, legs_column) >= count) {
      profiles[route] = {stations_of(known, route), known.routes(route, legs_column),
                         known.routes(route, duration_column)};
      return;
    }
    const auto start_of = [&](Index leg) {
      const double time = legs.has_times() ? legs.times()[legs.offsets()[leg]] : 0;
      return std::isnan(time) ? HUGE_VAL : time;
    };
    std::sort(own.begin(), own.end(), [&](Index a, Index b) {
      if (precedes(legs[a], legs[b])) return true;
      return !precedes(legs[b], legs[a]) && start_of(a) < start_of(b);
    });
    std::vector<Track> tracks;
    for (const Index leg : pick(own, evenly_spaced(size_of(own), max_sample))) {
      Track track(legs, leg, leg, known.scale, converter);
      if (track.size() > 1) tracks.push_back(std::move(track));
    }
    if (tracks.empty()) return;
    profiles[route] = profile_of(tracks, known.scale, checkpoint);
    profiles[route].legs = count;
  });

  const Index count = size_of(profiles);
  RouteProfiles all{known.frame, known.scale,      Indices::Zero(count + 1),
                    {},          Matrix(count, 2), add_traffic(legs, known, execution)};
  for (Index k = 0; k < count; ++k) {
    all.offsets[k + 1] = all.offsets[k] + profiles[k].stations.rows();
    all.routes.row(k) << profiles[k].legs, profiles[k].duration_deviation;
  }
  all.stations.resize(all.offsets[count], 5);
  for (Index k = 0; k < count; ++k) {
    all.stations.middleRows(all.offsets[k], profiles[k].stations.rows()) = profiles[k].stations;
  }
  return all;
}

}  // namespace trajkit
