#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "routes/legs/logs.hpp"

namespace trajkit::legs {
namespace {

// An excursion ends once the vehicle has come back by this share of the farthest that it got.
constexpr double return_share = 0.3;
// A step is a leap, over a gap or to a wild position, if it is this many times as long as those
// two and four steps from it.
constexpr double leap_ratio = 8;
// A log is directed if its steps keep their direction. Their mean cosine is -0.5 for white noise
// and 0 for a random walk, and must be the first of these plus the second over the root of their
// number, or else the third.
constexpr double min_persistence = 0.1;
constexpr double persistence_margin = 1.5;
constexpr double sure_persistence = 0.5;
// An excursion is no jitter if it is as long as this many steps, of the lower quartile of a sample.
constexpr double min_excursion_steps = 20;
constexpr Index step_sample = 63;
// Nor is any that gets this share of the fleet's scale away.
constexpr double max_jitter_share = 0.15;
// A log that is not directed is tried with one fix in this many, down to this many fixes.
constexpr Index thinning = 4;
constexpr Index min_thinned = 12;
// Logs that get less far than this share of the others do not count towards the fleet's scale.
constexpr double min_scale_share = 0.05;

/// A length, and how much it counts.
using Weighted = std::pair<double, double>;

double weighted_median(std::vector<Weighted>& values) {
  std::sort(values.begin(), values.end());
  double half = 0;
  for (const auto& [value, weight] : values) half += weight / 2;
  for (const auto& [value, weight] : values) {
    half -= weight;
    if (half <= 0) return value;
  }
  return 0;
}

/// Weighted by their roots, so that neither many short ones nor a few long ones decide. The weight
/// that comes in is how many there are of each.
double typical_length(std::vector<Weighted> lengths) {
  for (auto& [length, weight] : lengths) weight *= std::sqrt(length);
  return weighted_median(lengths);
}

bool is_leap(const std::vector<double>& steps, Index k) {
  double around = 0;
  for (const Index other : {k - 4, k - 2, k + 2, k + 4}) {
    if (other >= 0 && other < size_of(steps)) around = std::max(around, steps[other]);
  }
  return steps.size() > 3 && steps[k] > leap_ratio * around;
}

/// How far each excursion gets. One needs no scale: it lasts for as long as it leads away.
std::vector<double> excursions_of(const Fixes& fixes, const std::vector<double>& steps) {
  std::vector<double> extents{0};
  Index start = 0;
  Index farthest = 0;
  for (Index k = 1; k < fixes.size(); ++k) {
    const double extent = extents.back();
    const double distance = fixes.distance(start, k);
    const double since = fixes.times[k] - fixes.times[farthest];
    if (steps[k - 1] > extent && is_leap(steps, k - 1)) {
      start = k;
    } else if (distance > extent) {
      farthest = k;
      extents.back() = distance;
      continue;
    } else if (distance < (1 - return_share) * extent) {
      start = farthest;
    } else if (since > fixes.times[farthest] - fixes.times[start]) {
      start = k;
    } else {
      continue;
    }
    farthest = k;
    if (extent > 0) extents.emplace_back();
    extents.back() = fixes.distance(start, k);
  }
  return extents;
}

bool is_directed(const Fixes& fixes, const std::vector<double>& steps) {
  double alignment = 0;
  double products = 0;
  double count = 0;
  const auto step = [&](Index k) { return fixes.points[k + 1] - fixes.points[k]; };
  for (Index k = 0, last = -1; k < size_of(steps); ++k) {
    if (steps[k] == 0 || is_leap(steps, k)) continue;
    if (last >= 0) {
      alignment += step(k).dot(step(last));
      products += steps[k] * steps[last];
    }
    last = k;
    ++count;
  }
  const double least = min_persistence + (persistence_margin / std::sqrt(count + 1));
  return alignment >= std::min<double>(least, sure_persistence) * products;
}

enum class Kind : std::uint8_t { jitter, wandering, directed };

struct Movement {
  /// The typical extent of a log's excursions, and how many reach half of it.
  double scale = 0, excursions = 0;
  Kind kind = Kind::jitter;
};

Movement movement_of(const Fixes& fixes) {
  std::vector<double> steps(fixes.size() - 1);
  for (Index k = 0; k < size_of(steps); ++k) steps[k] = fixes.distance(k, k + 1);
  const std::vector<double> extents = excursions_of(fixes, steps);
  const double longest = *std::max_element(extents.begin(), extents.end());
  if (longest == 0) return {};
  std::vector<double> sample;
  sample.reserve(step_sample);
  for (const Index k : evenly_spaced(size_of(steps), step_sample)) {
    if (steps[k] > 0) sample.push_back(steps[k]);
  }
  const double jitter = sample.empty() ? 0 : min_excursion_steps * quantile(sample, 0.25);
  std::vector<Weighted> counted;
  for (const double extent : extents) {
    if (extent > std::min(jitter, min_scale_share * longest)) counted.emplace_back(extent, 1);
  }
  const double scale = typical_length(counted);
  const auto is_leg = [&](double extent) { return extent >= scale / 2; };
  const auto count = static_cast<double>(std::count_if(extents.begin(), extents.end(), is_leg));
  if (is_directed(fixes, steps)) return {scale, count, Kind::directed};
  return {scale, count, longest < jitter ? Kind::jitter : Kind::wandering};
}

/// Where the noise is larger than a step, the direction shows only among fewer fixes.
Movement movement_at_any_rate(const Fixes& fixes) {
  const Movement found = movement_of(fixes);
  for (Index count = fixes.size() / thinning; found.kind != Kind::directed && count >= min_thinned;
       count /= thinning) {
    Fixes fewer;
    for (const Index k : evenly_spaced(fixes.size(), count)) {
      fewer.points.push_back(fixes.points[k]);
      fewer.times.push_back(fixes.times[k]);
    }
    if (const Movement coarse = movement_of(fewer); coarse.kind == Kind::directed) return coarse;
  }
  return found;
}

}  // namespace

Scales estimate_scales(const Logs& logs, const Execution& execution) {
  std::vector<Movement> movements(logs.size());
  logs.each("finding scales", 25, execution, [&](const Fixes& fixes, Checkpoint&) {
    movements[fixes.log] = movement_at_any_rate(fixes);
  });
  // Receivers that drift must not set the scale, however many they are.
  Kind best = Kind::wandering;
  for (const Movement& movement : movements) best = std::max(best, movement.kind);
  std::vector<Weighted> counted;
  for (const auto& [scale, excursions, kind] : movements) {
    if (kind == best) counted.emplace_back(scale, excursions);
  }
  const double floor = min_scale_share * typical_length(counted);
  for (auto& [scale, excursions] : counted) excursions = scale > floor ? excursions : 0;
  Scales scales{{}, weighted_median(counted)};
  scales.logs.reserve(movements.size());
  for (const auto& [scale, excursions, kind] : movements) {
    // A few fixes with a corner look like jitter, but are not if they get far.
    const bool moves = kind != Kind::jitter || scale > max_jitter_share * scales.fleet;
    scales.logs.push_back(moves && scales.fleet > 0 ? scale : 0);
  }
  return scales;
}

}  // namespace trajkit::legs
