#include "routes/corridors/trips.hpp"

#include <algorithm>
#include <cmath>

#include "core/memory.hpp"
#include "core/text.hpp"
#include "routes/geometry/storage.hpp"

namespace trajkit {
namespace corridors {
namespace {

class TripLoader {
 public:
  TripLoader(const Trips& trips, double tolerance, const Execution& execution)
      : trips_(trips),
        converter_(trips.set.frame(), trips.set.dimensions(), execution),
        trip_{Polyline(trips.set.frame(), sag_share * tolerance), {}, {}} {}

  const Trip& load(Index source, Checkpoint& checkpoint) {
    const Trajectories& set = trips_.set;
    const Index first = set.offsets()[source];
    SpatialPoints points = converter_.in_space(set[source]);
    auto wild = std::lower_bound(trips_.wild_rows.begin(), trips_.wild_rows.end(), first);
    kept_.clear();
    times_.clear();
    for (Index row = first; row < first + points.rows(); ++row) {
      if (wild != trips_.wild_rows.end() && *wild == row) {
        ++wild;
        continue;
      }
      points.row(size_of(kept_)) = points.row(row - first);
      kept_.push_back(row);
      if (set.has_times()) times_.push_back(set.times()[row]);
    }
    trip_.curve.assign({points.data(), size_of(kept_), 3},
                       set.has_times() ? times_.data() : nullptr, checkpoint);
    find_parts(points, std::lower_bound(trips_.gap_rows.begin(), trips_.gap_rows.end(), first));
    return trip_;
  }

 private:
  void find_parts(const SpatialPoints& points, IndexList::const_iterator gap) {
    trip_.rows.assign(trip_.curve.edges(), -1);
    trip_.parts.assign(1, {0, 0});
    for (Index edge = 0, fix = 0; edge < trip_.curve.edges() && fix < size_of(kept_); ++edge) {
      if (trip_.vertex(edge) != points.row(fix).transpose()) continue;
      trip_.rows[edge] = kept_[fix++];
      if (gap != trips_.gap_rows.end() && *gap == trip_.rows[edge]) {
        trip_.parts.emplace_back(edge, edge);
        ++gap;
      }
      trip_.parts.back().second = edge;
    }
  }

  const Trips& trips_;
  Converter converter_;
  Trip trip_;
  IndexList kept_;
  std::vector<double> times_;
};

using Place = Polyline::Place;

/// A fix as it was given, or a point between two. A column that is not measured is interpolated.
void write_place(const Trajectories& set, const Trip& trip, Place place, double* to) {
  const MatrixView points = set.points();
  if (place.offset == 0 && trip.rows[place.edge] >= 0) {
    std::copy_n(points.row(trip.rows[place.edge]).data(), points.cols(), to);
    return;
  }
  Point<3> point = in_frame(trip.curve.position(place), set.frame());
  Index before = place.edge;
  Index after = place.edge + 1;
  while (trip.rows[before] < 0) --before;
  while (trip.rows[after] < 0) ++after;
  const auto from = points.row(trip.rows[before]);
  if (set.frame() != Frame::planar) {
    // Longitudes may be given from 0 to 360.
    const double beside = from[0] + std::remainder(point[0] - from[0], 360);
    if (std::abs(from[0]) > 180 && std::abs(beside) <= 360) point[0] = beside;
  }
  if (set.frame() == Frame::lonlat && points.cols() == 3) {
    const double share =
        (trip.curve.along(place) - trip.along(before)) / (trip.along(after) - trip.along(before));
    point[2] = from[2] + (share * (points(trip.rows[after], 2) - from[2]));
  }
  std::copy_n(point.data(), points.cols(), to);
}

/// The two ends of a stretch, and the fixes between them.
std::vector<Place> places_of(const Trip& trip, const Stretch& stretch) {
  const Polyline& curve = trip.curve;
  // Where a trip stands still, only the time tells the places apart.
  const auto place_at = [&](double along, double time, bool is_start) {
    Index low = 0;
    for (Index high = curve.edges(); high - low > 1;) {
      const Index middle = (low + high) / 2;
      (trip.along(middle) <= along ? low : high) = middle;
    }
    Place place = curve.place_at(along, low);
    while (place.offset == 0 && place.edge > 0 && curve.length(place.edge - 1) == 0 &&
           (std::isnan(time) ? !is_start : curve.time(place) > time)) {
      --place.edge;
    }
    return place;
  };
  const Place end = place_at(stretch.end, stretch.end_time, false);
  std::vector<Place> places{place_at(stretch.start, stretch.start_time, true)};
  for (Index edge = places[0].edge + 1; edge < end.edge + (end.offset > 0 ? 1 : 0); ++edge) {
    if (trip.rows[edge] >= 0) places.push_back({edge, 0});
  }
  places.push_back(end);
  return places;
}

}  // namespace

void Trips::each(std::string_view stage, double tolerance, double work, const Execution& execution,
                 const std::function<void(Index, const Trip&, Checkpoint&)>& body) const {
  if (size() == 0) return;
  const double per_trip = work * static_cast<double>(set.count()) / static_cast<double>(set.size());
  parallel_ranges(stage, size(), per_trip, execution,
                  [&](Index begin, Index end, auto& checkpoint) {
                    TripLoader loader(*this, tolerance, execution);
                    // The longest come first, so that no thread is left alone with one at the end.
                    for (Index i = size() - 1 - begin; i >= size() - end; --i) {
                      body(i, loader.load(order[i], checkpoint), checkpoint);
                    }
                  });
}

Point<3> in_frame(const Point<3>& point, Frame frame) {
  if (frame == Frame::planar) return point;
  const Point<3> normal = earth::normal_under(point);
  const Point<2> degrees = earth::degrees(normal);
  return {degrees.x(), degrees.y(), (point - earth::position(normal, 0)).dot(normal)};
}

}  // namespace corridors

Trajectories pieces_of(const Trajectories& trips, const Corridors& corridors,
                       const Execution& execution) {
  using namespace trajkit::corridors;
  const auto& passes = corridors.passes;
  std::vector<IndexList> passes_of(trips.size());
  for (Index k = 0; k < size_of(passes); ++k) {
    require(passes[k].trip >= 0 && passes[k].trip < trips.size(), "pass ", k,
            " is not of these trips");
    passes_of[passes[k].trip].push_back(k);
  }
  Trips passing{trips, {}, corridors.wild_rows, {}};
  for (Index i = 0; i < trips.size(); ++i) {
    if (!passes_of[i].empty()) passing.order.push_back(i);
  }
  const auto each_piece = [&](const auto& body) {
    passing.each("cutting out passes", corridors.tolerance, 100, execution,
                 [&](Index i, const Trip& trip, Checkpoint&) {
                   for (const Index k : passes_of[passing.order[i]]) {
                     body(k, trip, places_of(trip, passes[k].stretch));
                   }
                 });
  };
  Indices offsets = Indices::Zero(size_of(passes) + 1);
  each_piece([&](Index k, const Trip&, const auto& places) { offsets[k + 1] = size_of(places); });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  Storage pieces = Storage::like(trips, std::move(offsets));
  each_piece([&](Index k, const Trip& trip, const auto& places) {
    Index row = pieces.offsets[k];
    for (const Polyline::Place& place : places) {
      write_place(trips, trip, place, &pieces.points(row, 0));
      if (trips.has_times()) pieces.times[row] = trip.curve.time(place);
      ++row;
    }
  });
  return std::move(pieces).finish(trips.frame(), std::nullopt);
}

}  // namespace trajkit
