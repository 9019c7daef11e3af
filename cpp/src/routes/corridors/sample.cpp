#include "routes/corridors/sample.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace trajkit::corridors {
namespace {

// In steps: the longest chunk, and the longest window, which is the longest corridor too.
constexpr double max_chunk_steps = 8192;
constexpr Index max_window_steps = 2048;
// A tolerance is refused if the trips are more steps long than this.
constexpr double max_total_steps = 1e11;
// So many points in a row within the tolerance of the first are the jitter of a stay.
constexpr Index min_jitter_points = 10;
// A trip turns round where the points so many steps before and after are within the tolerance.
constexpr Index turn_steps = 6;
// Runs are looked for from every so many points of a line, among every so many of the sample.
constexpr int seed_stride = 6;
constexpr Index grid_stride = 2;
// About so many of the points in a cell of the grid are of one trip or of its way back.
constexpr Index points_per_run = 8;
// So many points next to those of a run start no other.
constexpr int run_margin = 2;

/// A sequence in [0, 1) that is evenly spread, and in step with no period.
double golden(Index n) { return std::fmod(static_cast<double>(n) * 0.6180339887498949, 1.0); }

struct Chunk {
  Index part;
  /// Distances from the start of the part.
  double start, end;
  Line points = {};  // NOLINT(readability-redundant-member-init)
  /// The steps in which it turns round or stays.
  IndexList cuts = {};  // NOLINT(readability-redundant-member-init)
};

/// For each trip, those of its chunks that are in the sample.
std::vector<std::vector<Chunk>> choose_chunks(const PartLengths& lengths, double step,
                                              Index max_points, Checkpoint& checkpoint) {
  const double total = total_of(lengths);
  require(total / step <= max_total_steps, "tolerance is ", text(step / step_share, 6),
          ", which is too small for trips that are ", text(total, 3), " long together");
  const double share = static_cast<double>(max_points) * step / total;
  std::vector<std::vector<Chunk>> chunks(lengths.size());
  for (Index i = 0, seen = 0; i < size_of(lengths); ++i) {
    for (Index part = 0; part < size_of(lengths[i]); ++part) {
      // A pass may fall short of each end of its line by the tolerance.
      if (lengths[i][part] < (min_steps * step) - (2 * step / step_share)) continue;
      const double count = std::ceil(lengths[i][part] / step / max_chunk_steps);
      const double size = lengths[i][part] / count;
      for (Index k = 0; k < static_cast<Index>(count); ++k) {
        const double start = static_cast<double>(k) * size;
        if (golden(seen++) < share) chunks[i].push_back({part, start, start + size});
        checkpoint.spend(20);
      }
    }
  }
  return chunks;
}

/// Replaces the jitter of each stay by its mean.
void collapse_stays(Line& points, std::vector<double>& times, double tolerance) {
  Index kept = 0;
  for (Index k = 0; k < size_of(points); ++kept) {
    Index end = k + 1;
    while (end < size_of(points) && (points[end] - points[k]).norm() <= tolerance) ++end;
    if (end - k < min_jitter_points) end = k + 1;
    Point<3> offset = Point<3>::Zero();
    for (Index other = k + 1; other < end; ++other) offset += points[other] - points[k];
    points[kept] = points[k] + (offset / static_cast<double>(end - k));
    times[kept] = times[k];
    k = end;
  }
  points.resize(kept);
  times.resize(kept);
}

IndexList find_cuts(const Line& points, const std::vector<double>& times, double tolerance) {
  std::vector<double> durations;
  for (Index k = 1; k < size_of(times); ++k) {
    if (times[k] > times[k - 1]) durations.push_back(times[k] - times[k - 1]);
  }
  const double stay =
      durations.empty() ? INFINITY : stay_tolerances / step_share * quantile(durations, 0.5);
  const auto width = [&](Index k) -> double {
    if (k < turn_steps || k + turn_steps >= size_of(points)) return INFINITY;
    return (points[k - turn_steps] - points[k + turn_steps]).norm();
  };
  IndexList cuts;
  const auto turns = [&](Index k) {
    return width(k) <= tolerance && width(k) <= width(k - 1) && width(k) < width(k + 1);
  };
  for (Index k = 0; k + 1 < size_of(points); ++k) {
    if (turns(k) || turns(k + 1) || times[k + 1] - times[k] > stay) cuts.push_back(k);
  }
  return cuts;
}

void resample_chunk(const Trip& trip, double tolerance, Chunk& chunk, Checkpoint& checkpoint) {
  const Polyline& curve = trip.curve;
  const auto [first, last] = trip.parts[chunk.part];
  const double step = step_share * tolerance;
  const double end = std::min(trip.along(first) + chunk.end, trip.along(last));
  std::vector<double> times;
  const auto add = [&](Polyline::Place place) {
    chunk.points.push_back(curve.position(place));
    times.push_back(curve.time(place));
  };
  Polyline::Place place = curve.place_at(trip.along(first) + chunk.start, first);
  add(place);
  // The count ends it where a step is lost in the rounding of large coordinates.
  for (auto next = place; static_cast<double>(times.size()) <= max_chunk_steps &&
                          curve.advance(next, step) && curve.along(next) <= end;) {
    add(place = next);
  }
  place = curve.place_at(end, place.edge);
  if ((curve.position(place) - chunk.points.back()).norm() > step / 2) add(place);
  checkpoint.spend((100 * size_of(times)) + last - first);
  collapse_stays(chunk.points, times, tolerance);
  chunk.cuts = find_cuts(chunk.points, times, tolerance);
}

}  // namespace

PartLengths measure_parts(const Trips& trips, double tolerance, const Execution& execution) {
  PartLengths lengths(trips.size());
  trips.each("measuring trips", tolerance, 40, execution, [&](Index i, const Trip& trip, auto&) {
    for (const auto& [first, end] : trip.parts) {
      lengths[i].push_back(trip.along(end) - trip.along(first));
    }
  });
  return lengths;
}

double total_of(const PartLengths& lengths) {
  double total = 0;
  for (const auto& parts : lengths) total = std::accumulate(parts.begin(), parts.end(), total);
  return total;
}

Sample::Sample(const Trips& trips, const PartLengths& lengths, double tolerance, Index max_points,
               const Execution& execution)
    : tolerance_(tolerance), points_{Point<3>::Constant(INFINITY)}, grid_(2.01 * tolerance) {
  std::vector<std::vector<Chunk>> chunks;
  Trips chosen{trips.set, {}, trips.wild_rows, trips.gap_rows};
  run_serially("sampling trips", execution, [&](Checkpoint& checkpoint) {
    auto all = choose_chunks(lengths, step_share * tolerance, max_points, checkpoint);
    for (Index i = 0; i < trips.size(); ++i) {
      if (all[i].empty()) continue;
      chosen.order.push_back(trips.order[i]);
      chunks.push_back(std::move(all[i]));
    }
  });
  chosen.each("sampling trips", tolerance, 200, execution,
              [&](Index i, const Trip& trip, Checkpoint& checkpoint) {
                for (Chunk& chunk : chunks[i]) resample_chunk(trip, tolerance, chunk, checkpoint);
              });

  std::vector<std::pair<Index, Index>> windows;
  const auto add_windows = [&](Index first, Index last) {
    if (last - first < min_steps) return;
    const Index count = 1 + ((last - first - 1) / max_window_steps);
    for (Index k = 0; k < count; ++k) {
      windows.emplace_back(first + ((last - first) * k / count),
                           first + ((last - first) * (k + 1) / count));
    }
  };
  for (const auto& of_trip : chunks) {
    for (const Chunk& chunk : of_trip) {
      const Index start = size_of(points_);
      starts_.push_back(start);
      points_.insert(points_.end(), chunk.points.begin(), chunk.points.end());
      Index first = start;
      for (const Index cut : chunk.cuts) {
        add_windows(first, start + cut);
        first = start + cut + 1;
      }
      add_windows(first, size_of(points_) - 1);
      points_.emplace_back(Point<3>::Constant(INFINITY));
    }
  }
  starts_.push_back(size_of(points_));
  std::vector<double> keys(windows.size());
  for (Index k = 0; k < size_of(keys); ++k) keys[k] = golden(k);
  windows_.reserve(windows.size());
  for (const Index k : by_falling(keys)) windows_.push_back(windows[k]);

  run_serially("sampling trips", execution, [&](Checkpoint& checkpoint) {
    for (Index k = 1; k + 1 < size_of(points_); k += grid_stride) {
      if (points_[k].allFinite() && points_[k + 1].allFinite()) grid_.add(k, points_[k], tolerance);
      checkpoint.spend(100);
    }
  });
}

void Sample::trace(const Line& line, int i, int stop, std::int32_t k,
                   std::vector<std::int32_t>& found) const {
  const double reach = tolerance_ * tolerance_;
  const int way = stop > i ? 1 : -1;
  for (; i != stop; i += way) {
    const Point<3>& target = line[i + way];
    double distance = (points_[k] - target).squaredNorm();
    for (;; k += way) {
      const double next = (points_[k + way] - target).squaredNorm();
      if (next >= distance && distance <= reach) break;
      // A trip may go back a little, while the line waits for it.
      if (next > reach && (points_[k + way] - line[i]).squaredNorm() > reach) break;
      distance = next;
    }
    if (distance > reach) return;
    found.push_back(k);
  }
}

Runs Sample::runs_along(const Line& line, Checkpoint& checkpoint, Index enough) const {
  const int last = static_cast<int>(line.size()) - 1;
  Runs found;
  // Those that have reached the present point of the line, in the order of the sample.
  std::vector<Run> active;
  std::vector<Run> next;
  for (int i = seed_stride / 2; i < last; i += seed_stride) {
    const Point<3> ahead = line[i + 1] - line[i - 1];
    const auto distance = [&](Index k) { return (points_[k] - line[i]).squaredNorm(); };
    const Index size_before = size_of(found.points);
    Index taken = 0;
    const auto take = [&](const Run& run) {
      next.push_back(run);
      taken =
          std::max<Index>(taken, found.at(run, std::min(i + seed_stride, run.last)) + run_margin);
    };
    const auto is_over = [&](const Run& run) { return run.last < i; };
    active.erase(std::remove_if(active.begin(), active.end(), is_over), active.end());
    auto old = active.begin();
    const IndexList& near = grid_.near(line[i]);
    const Index stride = 1 + (size_of(near) / enough / points_per_run);
    for (Index n = 0; n < size_of(near) && size_of(next) + (active.end() - old) < enough;
         n += stride) {
      Index k = near[n];
      for (; old != active.end(); ++old) {
        if (found.at(*old, std::max(i - seed_stride, old->first)) - run_margin > k) break;
        take(*old);
      }
      if (k <= taken || distance(k) > tolerance_ * tolerance_ ||
          (points_[k + 1] - points_[k]).dot(ahead) <= 0) {
        continue;
      }
      while (distance(k + 1) < distance(k)) ++k;
      while (distance(k - 1) < distance(k)) --k;
      const Index start = size_of(found.points);
      const auto seed = static_cast<std::int32_t>(k);
      trace(line, i, std::max(i - (2 * seed_stride) + 1, 0), seed, found.points);
      std::reverse(found.points.begin() + start, found.points.end());
      const int first = i - static_cast<int>(size_of(found.points) - start);
      found.points.push_back(seed);
      trace(line, i, last, seed, found.points);
      const Run run{first, first + static_cast<int>(size_of(found.points) - start) - 1,
                    found.points[start], found.points.back(), start - first};
      take(run);
      if (run.last - run.first >= min_steps) {
        found.runs.push_back(run);
      } else {
        next.pop_back();
        found.points.resize(start);
      }
    }
    next.insert(next.end(), old, active.end());
    active.swap(next);
    next.clear();
    checkpoint.spend(10 * (size_of(near) + size_of(found.points) - size_before));
  }
  std::sort(found.runs.begin(), found.runs.end(), [](const Run& a, const Run& b) {
    return std::pair(a.first, a.base) < std::pair(b.first, b.base);
  });
  return found;
}

}  // namespace trajkit::corridors
