#pragma once

#include <optional>
#include <vector>

#include "trajkit/execution.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

// Lengths are in the unit of the points, or in metres. Times and durations are in the unit of the
// set's times, and NaN if they are unknown.

/// A part of a trip, between two distances along it from its first fix.
struct Stretch {
  double start, end;
  double start_time, end_time;
};

struct CorridorOptions {
  /// The largest Fréchet distance from a pass to its corridor's line. By default it is chosen from
  /// how far apart trips lie that go the same way.
  std::optional<double> tolerance = std::nullopt;
  /// The most corridors to find. By default they are added until one would add little.
  std::optional<Index> n_corridors = std::nullopt;
  /// Leave out wild positions and the leaps over gaps, by the rules of `clean`. It is needless for
  /// trips that have been through `split`.
  bool clean = true;
  /// One second in the unit of the times. By default it is `second_of(trips.times())`.
  std::optional<double> second = std::nullopt;
};

struct Corridors {
  struct Corridor {
    double length = 0;
    Index passes = 0, trips = 0;
    /// The length of all its passes.
    double travelled = 0;
    /// What it adds to the coverage of the corridors before it.
    double share = 0;
    double median_duration = 0, p90_duration = 0;
  };

  /// A stretch that follows a line from end to end. Those of one corridor do not overlap, but those
  /// of two may.
  struct Pass {
    Index corridor, trip;
    Stretch stretch;
  };

  /// A part of a line, between two distances along it, and the time that the passes take for it.
  struct Section {
    Index corridor;
    double start, end;
    double median_duration, p90_duration;
  };

  Trajectories lines;               ///< in the frame of the trips, without times
  std::vector<Corridor> corridors;  ///< by falling travelled length
  std::vector<Pass> passes;         ///< by corridor, trip and start
  std::vector<Section> sections;    ///< by corridor and start; none without times
  /// It is 0 if none was given and nothing moves.
  double tolerance = 0;
  /// The length of all trips, and the share of it that lies in some pass.
  double travelled = 0, coverage = 0;
  /// The rows among the points of the trips that were left out as wild positions. Distances along a
  /// trip do not count them.
  std::vector<Index> wild_rows;
  /// For each pass in turn, the time that it takes for each section of its corridor.
  std::vector<float> section_durations = {};  // NOLINT(readability-redundant-member-init)
};

/// Finds a few lines that stretches of many trips follow, and all those stretches;
/// docs/internals/corridors.md has the method. It takes whole logs too, and needs no times. The
/// corridors do not depend on the order of the trips. Time and memory grow in step with the fixes.
///
/// It throws `InvalidTrajectory` if times go back.
Corridors find_corridors(const Trajectories& trips, const CorridorOptions& options = {},
                         const Execution& execution = {});

/// For each pass, the fixes of its stretch between its two interpolated ends. `corridors` is what
/// `find_corridors` gave for these trips.
Trajectories pieces_of(const Trajectories& trips, const Corridors& corridors,
                       const Execution& execution = {});

struct SharedPart {
  Stretch a, b;
};

/// The stretches that two trips travel within `tolerance` of each other in Fréchet distance, in
/// their order along `a`. Each set holds one trip.
///
/// The longest is taken first, and a later one differs from it on at least one of the trips.
/// Each end is cut back by up to the tolerance, to where the trips meet or part. A part must get
/// twice the tolerance away from its start, so a crossing is none. Time grows with the number of
/// pairs of places that are that close.
std::vector<SharedPart> shared_parts(const Trajectories& a, const Trajectories& b, double tolerance,
                                     const Execution& execution = {});

}  // namespace trajkit
