// The decision procedure of Alt and Godau for the Fréchet distance, on only those cells of the free
// space that can be reached.

#include "routes/corridors/passes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>

#include "routes/legs/grid.hpp"

namespace trajkit::corridors {
namespace {

// A pass begins at the last approach to the line's start that is as nearly abreast of it as any,
// give or take this share of the tolerance, and ends at the first such approach to its end.
constexpr double approach_share = 0.25;
// A line that winds within the tolerance is near to a trip that hardly moves. That is no pass, if
// it has less than this share of the line's length. In the harbour the others have 47% or more.
constexpr double min_length_share = 0.4;
// The least size of a cell of the grid of starts, in tolerances.
constexpr double min_cell_tolerances = 4;

/// The offsets along an edge that are within reach of a point, and the nearest of them.
struct FreeSpan {
  Index edge;
  double low, high;
  double foot, aside_squared;

  [[nodiscard]] bool is_empty() const { return low > high; }
  [[nodiscard]] Polyline::Place nearest() const { return {edge, std::clamp(foot, low, high)}; }
  [[nodiscard]] double distance() const {
    const double past = nearest().offset - foot;
    return std::sqrt(aside_squared + (past * past));
  }
};

/// From the offset `low` on.
inline FreeSpan free_span(const Polyline& curve, Index edge, double low, const Point<3>& point,
                          double reach) {
  const Point<3> gap = point - curve.position({edge, 0});
  const double foot = gap.dot(curve.direction(edge));
  const double aside = (gap - (foot * curve.direction(edge))).squaredNorm();
  if (aside > reach * reach) return {edge, 1, 0, foot, aside};
  const double half = std::sqrt((reach * reach) - aside);
  return {edge, std::max(foot - half, low), std::min(foot + half, curve.length(edge)), foot, aside};
}

/// Follows the lines with one part of a trip, which ends before the edge `end`.
class Follower {
 public:
  Follower(const Polyline& trip, Index end, double reach, TripPasses& found, Checkpoint& checkpoint)
      : trip_(trip), end_(end), reach_(reach), found_(found), checkpoint_(checkpoint) {}

  /// Adds the pass that begins where that edge comes near the start of the line, if there is one.
  void try_from(Index edge, Index number, const CorridorLine& line) {
    const Point<3> start = line.curve.position({0, 0});
    if (free_span(trip_, edge, 0, start, reach_).is_empty()) return;
    Polyline::Place& resume = resume_[number];
    if (edge < resume.edge) return;
    spans_.clear();
    for (double low = edge == resume.edge ? resume.offset : 0; edge < end_; ++edge, low = 0) {
      const FreeSpan span = free_span(trip_, edge, low, start, reach_);
      if (!span.is_empty()) spans_.push_back(span);
      // Jitter may take it out of reach and back.
      if ((trip_.position({edge + 1, 0}) - start).norm() > 2 * reach_) break;
    }
    if (spans_.empty()) return;
    resume = {spans_.back().edge + 1, 0};
    const Polyline::Place exit{spans_.back().edge, spans_.back().high};
    if (!follow_from_any(line)) return;
    const Polyline::Place entry{spans_[0].edge, spans_[0].low};
    // A stay within the tolerance of an end is left out.
    const double pace = (trip_.time(entry) - trip_.time(exit)) / line.curve.length();
    const double stay = pace > 0 ? stay_tolerances * reach_ * pace : INFINITY;
    if (trip_.time(exit) - trip_.time(places_[0]) > stay && !follow(line, exit)) return;
    if (trip_.time(places_.back()) - trip_.time(entry) > stay) {
      places_.back() = {spans_[0].edge, spans_[0].low};
    }
    const double length = trip_.along(places_.back()) - trip_.along(places_[0]);
    if (length <= min_length_share * line.curve.length()) return;
    resume = places_.back();
    found_.passes.push_back(
        {number, stretch_between(trip_, places_[0], places_.back()), size_of(found_.durations)});
    add_durations();
  }

 private:
  /// The first local minimum of the distance to a vertex of the line that is abreast of it.
  template <class Spans>
  [[nodiscard]] Polyline::Place first_approach(Spans begin, const Spans& end, const Polyline& line,
                                               Index vertex) const {
    const Point<3> point = line.position({vertex, 0});
    const Point<3>& ahead = line.direction(std::max<Index>(vertex - 1, 0));
    const auto lead = [&](const FreeSpan& span) {
      return std::abs((trip_.position(span.nearest()) - point).dot(ahead));
    };
    double least = INFINITY;
    for (auto span = begin; span != end; ++span) least = std::min(least, lead(*span));
    while (lead(*begin) > least + (approach_share * reach_)) ++begin;
    while (begin + 1 != end && (begin + 1)->distance() < begin->distance()) ++begin;
    return begin->nearest();
  }

  /// From one of `spans_`. Where the line bends at once or the trip swerves, the place abreast of
  /// the start may fail, and the first or the last place at which it comes within reach may not.
  bool follow_from_any(const CorridorLine& line) {
    const auto enters = [](const FreeSpan& span) { return span.low > 0; };
    const auto last = std::find_if(spans_.rbegin(), spans_.rend() - 1, enters);
    const std::array<Polyline::Place, 3> starts{
        {first_approach(spans_.rbegin(), spans_.rend(), line.curve, 0),
         {last->edge, last->low},
         {spans_[0].edge, spans_[0].low}}};
    for (int k = 0; k < (starts[1].edge == starts[2].edge ? 2 : 3); ++k) {
      if (follow(line, starts[k])) return true;
      // Beyond the second section, the start makes no difference.
      if (size_of(places_) > 2) break;
    }
    return false;
  }

  /// Whether the line's end is reached. `places_` gets a place abreast of each bound.
  bool follow(const CorridorLine& line, Polyline::Place start) {
    places_.assign(1, start);
    spans_.assign(1, {start.edge, start.offset, start.offset, 0, 0});
    for (Index edge = 0; edge + 1 < line.curve.edges(); ++edge) {
      cross(line.curve, edge);
      if (spans_.empty()) return false;
      if (edge + 1 == line.bounds[places_.size()]) {
        places_.push_back(first_approach(spans_.begin(), spans_.end(), line.curve, edge + 1));
      }
    }
    return true;
  }

  /// From the spans of the trip that can be reached at the start of an edge of the line, to those
  /// at its end.
  void cross(const Polyline& line, Index line_edge) {
    const Point<3> target = line.position({line_edge + 1, 0});
    next_.clear();
    auto span = spans_.begin();
    // The least offset on the line's edge that can be reached at the start of the trip's edge.
    std::optional<double> entry;
    for (Index edge = span->edge; edge < end_; ++edge) {
      if (!entry) {
        if (span == spans_.end()) break;
        edge = span->edge;
      }
      const bool has_span = span != spans_.end() && span->edge == edge;
      const FreeSpan onward = free_span(trip_, edge, entry ? 0 : span->low, target, reach_);
      if (!onward.is_empty()) next_.push_back(onward);
      const FreeSpan exit = free_span(line, line_edge, has_span ? 0 : entry.value_or(0),
                                      trip_.position({edge + 1, 0}), reach_);
      entry = exit.is_empty() ? std::nullopt : std::optional(exit.low);
      if (has_span) ++span;
    }
    spans_.swap(next_);
    checkpoint_.spend(30 * (1 + size_of(spans_)));
  }

  void add_durations() {
    if (std::isnan(trip_.time(places_[0])) && std::isnan(trip_.time(places_.back()))) {
      found_.passes.back().first_duration = -1;
      return;
    }
    for (Index k = 1; k < size_of(places_); ++k) {
      const double duration = trip_.time(places_[k]) - trip_.time(places_[k - 1]);
      found_.durations.push_back(static_cast<float>(duration < 0 ? 0 : duration));
    }
  }

  const Polyline& trip_;
  Index end_;
  double reach_;
  TripPasses& found_;
  Checkpoint& checkpoint_;
  /// For each line, the place before which no further pass begins.
  std::map<Index, Polyline::Place> resume_;
  std::vector<FreeSpan> spans_, next_;
  std::vector<Polyline::Place> places_;
};

}  // namespace

std::vector<TripPasses> find_passes(const Trips& trips, const std::vector<CorridorLine>& lines,
                                    double tolerance, double mean_edge,
                                    const Execution& execution) {
  std::vector<TripPasses> found(trips.size());
  if (lines.empty()) return found;
  const double cell = std::max(min_cell_tolerances * tolerance, 2 * mean_edge);
  legs::Grid starts(cell);
  for (Index k = 0; k < size_of(lines); ++k) {
    starts.add(k, lines[k].curve.position({0, 0}), 0.499 * cell);
  }
  // Every place on an edge is within half of this of a probe.
  const double spacing = (0.99 * cell) - (2 * tolerance);
  const double reach = reach_of(tolerance, trips.set.frame());
  const auto find = [&](Index i, const Trip& trip, Checkpoint& checkpoint) {
    for (const auto& [first, end] : trip.parts) {
      Follower follower(trip.curve, end, reach, found[i], checkpoint);
      for (Index edge = first; edge < end; ++edge) {
        const double length = trip.curve.length(edge);
        const auto probes = static_cast<Index>(length / spacing) + 1;
        for (Index k = 0; k < probes; ++k) {
          const double share = (static_cast<double>(k) + 0.5) / static_cast<double>(probes);
          for (const Index line : starts.near(trip.curve.position({edge, share * length}))) {
            follower.try_from(edge, line, lines[line]);
          }
          checkpoint.spend(50);
        }
      }
    }
  };
  trips.each("finding passes", tolerance, 500, execution, find);
  return found;
}

}  // namespace trajkit::corridors
