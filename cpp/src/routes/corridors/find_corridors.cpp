#include "trajkit/find_corridors.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "routes/corridors/passes.hpp"
#include "routes/corridors/sample.hpp"
#include "routes/geometry/checks.hpp"
#include "routes/geometry/storage.hpp"
#include "routes/legs/logs.hpp"
#include "routes/preprocess/movement.hpp"
#include "trajkit/clean.hpp"
#include "trajkit/split.hpp"

namespace trajkit {
namespace corridors {
namespace {

// The lines are chosen on about so many points, which bounds the time and memory for that.
constexpr Index sample_points = 400'000;
// A section is so many steps long, or as much longer as it takes to have no more than so many.
constexpr Index section_steps = 4;
constexpr Index max_sections = 64;
// A line of up to so many vertices may have only sharp corners, and still be no jitter.
constexpr Index max_drawn_points = 64;

double scale_of(const legs::Logs& logs, const Execution& execution) {
  const double scale = legs::estimate_scales(logs, std::nullopt, execution).fleet;
  if (scale > 0) return scale;
  std::vector<double> extents;
  for (const auto& trip : find_moving(logs.set(), execution)) {
    if (logs.set().count(trip.index) <= max_drawn_points) extents.push_back(trip.displacement);
  }
  return extents.empty() ? 0 : quantile(extents, 0.5);
}

/// Returns the trips, and the extent of a typical leg if the tolerance is to be chosen.
std::pair<Trips, double> prepare_trips(const Trajectories& set, const CorridorOptions& options,
                                       const Execution& execution) {
  RouteOptions reading;
  reading.drop_jumps = options.clean && !options.tolerance;
  reading.second = options.second ? options.second : second_of(set.times());
  const legs::Logs logs(set, reading, execution);
  Trips trips{set, IndexList(set.size()), {}, {}};
  for (Index i = 0; i < set.size(); ++i) trips.order[i] = logs.source(i);
  if (options.clean) {
    Cleaning cleaning;
    cleaning.second = reading.second;
    const Fates fates = clean(set, cleaning, execution);
    for (Index row = 0; row < fates.size(); ++row) {
      const Fate fate{fates[row]};
      if (fate == Fate::jump) trips.wild_rows.push_back(row);
      if (fate == Fate::after_gap || fate == Fate::after_stop || fate == Fate::at_stop) {
        trips.gap_rows.push_back(row);
      }
    }
  }
  return {std::move(trips), options.tolerance ? 0 : scale_of(logs, execution)};
}

/// A set without times in the frame of `like`, with only the columns that are measured.
Trajectories as_set(const std::vector<Line>& lines, const Trajectories& like) {
  Storage storage{{}, Indices::Zero(size_of(lines) + 1), {}};
  for (Index k = 0; k < size_of(lines); ++k) {
    storage.offsets[k + 1] = storage.offsets[k] + size_of(lines[k]);
  }
  const int columns = like.frame() == Frame::lonlat ? 2 : like.dimensions();
  storage.points.resize(storage.offsets[size_of(lines)], columns);
  Index row = 0;
  for (const Line& line : lines) {
    for (const Point<3>& point : line) {
      storage.points.row(row++) = in_frame(point, like.frame()).head(columns);
    }
  }
  return std::move(storage).finish(like.frame(), std::nullopt);
}

/// The lines are measured as the caller will get them.
std::vector<CorridorLine> measure_lines(const Trajectories& set, double tolerance,
                                        const Execution& execution) {
  std::vector<CorridorLine> lines(set.size(), {Polyline(set.frame(), 0), {}});
  const Trips all{set, numbers_below(set.size()), {}, {}};
  all.each("measuring lines", tolerance, 40, execution, [&](Index i, const Trip& line, auto&) {
    lines[i].curve = line.curve;
    const Index steps = line.curve.edges() - 1;
    const Index count = std::clamp<Index>(steps / section_steps, 1, max_sections);
    for (Index k = 0; k <= count; ++k) lines[i].bounds.push_back(k * steps / count);
  });
  return lines;
}

/// The median and the 90th percentile of those that are known, interpolated between ranks.
std::pair<double, double> median_and_p90(std::vector<double>& values) {
  const auto is_unknown = [](double value) { return std::isnan(value); };
  values.erase(std::remove_if(values.begin(), values.end(), is_unknown), values.end());
  if (values.empty()) return {NAN, NAN};
  const auto percentile = [&](double share) {
    const double rank = share * static_cast<double>(values.size() - 1);
    const auto below = static_cast<Index>(rank);
    const double low = value_at_rank(values, below);
    if (below + 1 == size_of(values)) return low;
    const double high = *std::min_element(values.begin() + below + 1, values.end());
    return low + ((rank - static_cast<double>(below)) * (high - low));
  };
  return {percentile(0.5), percentile(0.9)};
}

/// A pass, and the place of its trip in `Trips::order`.
using Passing = std::pair<Index, const TripPass*>;

/// Adds the stretch to the disjoint ones that are covered, and returns the length that is new.
double add_covered(std::vector<std::pair<double, double>>& covered, const Stretch& stretch) {
  auto first = std::partition_point(covered.begin(), covered.end(),
                                    [&](const auto& old) { return old.second < stretch.start; });
  auto last = first;
  std::pair joined(stretch.start, stretch.end);
  double added = stretch.end - stretch.start;
  for (; last != covered.end() && last->first <= stretch.end; ++last) {
    added -= std::min(last->second, stretch.end) - std::max(last->first, stretch.start);
    joined = {std::min(joined.first, last->first), std::max(joined.second, last->second)};
  }
  covered.insert(covered.erase(first, last), joined);
  return std::max(added, 0.0);
}

void add_sections(const CorridorLine& line, const std::vector<Passing>& passes,
                  const std::vector<TripPasses>& found, Corridors& result, Checkpoint& checkpoint) {
  const Index count = size_of(line.bounds) - 1;
  std::vector<float>& all = result.section_durations;
  const Index first = size_of(all);
  for (const auto& [i, pass] : passes) {
    for (Index k = 0; k < count; ++k) {
      all.push_back(pass->first_duration < 0 ? NAN : found[i].durations[pass->first_duration + k]);
    }
    checkpoint.spend(5 * count);
  }
  std::vector<double> durations;
  for (Index k = 0; k < count; ++k) {
    durations.clear();
    for (Index at = first + k; at < size_of(all); at += count) durations.push_back(all[at]);
    const auto [median, p90] = median_and_p90(durations);
    result.sections.push_back({size_of(result.corridors), line.curve.along({line.bounds[k], 0}),
                               line.curve.along({line.bounds[k + 1], 0}), median, p90});
    checkpoint.spend(50 * size_of(passes));
  }
}

/// Fills the tables, and returns the line of each corridor.
IndexList tabulate(const Trips& trips, const std::vector<CorridorLine>& lines,
                   const std::vector<TripPasses>& found, Corridors& result,
                   Checkpoint& checkpoint) {
  std::vector<std::vector<Passing>> passes(lines.size());
  std::vector<double> travelled(lines.size());
  for (Index i = 0; i < trips.size(); ++i) {
    for (const TripPass& pass : found[i].passes) {
      passes[pass.line].emplace_back(i, &pass);
      travelled[pass.line] += pass.stretch.end - pass.stretch.start;
    }
  }
  std::vector<std::vector<std::pair<double, double>>> covered(trips.size());
  IndexList kept;
  for (const Index line : by_falling(travelled)) {
    if (size_of(passes[line]) < min_passes) continue;
    Corridors::Corridor row{lines[line].curve.length(), size_of(passes[line]), 0, travelled[line]};
    std::vector<double> durations;
    Index previous = -1;
    for (const auto& [i, pass] : passes[line]) {
      row.trips += std::exchange(previous, i) != i ? 1 : 0;
      row.share += add_covered(covered[i], pass->stretch) / result.travelled;
      durations.push_back(pass->stretch.end_time - pass->stretch.start_time);
      checkpoint.spend(300);
    }
    const auto position = [&](const Passing& passing) {
      return std::pair(trips.order[passing.first], passing.second->stretch.start);
    };
    std::sort(passes[line].begin(), passes[line].end(),
              [&](const Passing& a, const Passing& b) { return position(a) < position(b); });
    for (const auto& [i, pass] : passes[line]) {
      result.passes.push_back({size_of(kept), trips.order[i], pass->stretch});
    }
    std::tie(row.median_duration, row.p90_duration) = median_and_p90(durations);
    if (trips.set.has_times()) add_sections(lines[line], passes[line], found, result, checkpoint);
    result.coverage = std::min(result.coverage + row.share, 1.0);
    result.corridors.push_back(row);
    kept.push_back(line);
  }
  return kept;
}

}  // namespace
}  // namespace corridors

Corridors find_corridors(const Trajectories& trips, const CorridorOptions& options,
                         const Execution& execution) {
  using namespace corridors;
  check_positive("tolerance", options.tolerance);
  require(options.n_corridors.value_or(1) > 0, "n_corridors is ", options.n_corridors.value_or(1),
          "; it must be at least 1");
  const auto prepared = prepare_trips(trips, options, execution);
  const Trips& ordered = prepared.first;
  const double scale = prepared.second;
  Corridors result{as_set({}, trips), {}, {}, {}, 0, 0, 0, ordered.wild_rows};
  if (options.tolerance) {
    result.tolerance = *options.tolerance;
  } else if (scale > 0) {
    result.tolerance = choose_tolerance(ordered, scale, execution);
  }
  const double tolerance = result.tolerance;
  const PartLengths lengths = measure_parts(ordered, tolerance, execution);
  result.travelled = total_of(lengths);
  if (tolerance == 0 || result.travelled == 0) return result;

  const std::vector<Line> chosen =
      choose_lines(Sample(ordered, lengths, tolerance, sample_points, execution), tolerance,
                   options.n_corridors, execution);
  const Trajectories all = as_set(chosen, trips);
  const std::vector<CorridorLine> lines = measure_lines(all, tolerance, execution);
  const double mean_edge = result.travelled / static_cast<double>(trips.count());
  const auto found = find_passes(ordered, lines, tolerance, mean_edge, execution);
  IndexList kept;
  run_serially("summing up", execution, [&](Checkpoint& checkpoint) {
    kept = tabulate(ordered, lines, found, result, checkpoint);
  });
  result.lines =
      gather(all, size_of(kept), execution, [&](Index k) { return Member{all, kept[k]}; });
  return result;
}

}  // namespace trajkit
