#include <algorithm>
#include <cmath>
#include <utility>

#include "routes/legs/logs.hpp"
#include "routes/preprocess/log.hpp"

namespace trajkit::legs {
namespace {

// An excursion ends once the vehicle has come back by this share of the farthest that it got.
constexpr double return_share = 0.3;
// A step is a leap, over a gap or to a wild position, if it is this many times as long as those
// two before it and two after it.
constexpr double leap_ratio = 8;
// A log moves if its steps keep their direction: this is their mean cosine, which is -0.5 for white
// noise and 0 for a random walk. It also moves if its excursions are as long as this many steps.
constexpr double min_persistence = 0.1;
constexpr double min_excursion_steps = 12;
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
  for (const Index other : {k - 2, k + 2}) {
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

bool is_persistent(const Fixes& fixes, const std::vector<double>& steps) {
  double alignment = 0;
  double products = 0;
  const auto step = [&](Index k) { return fixes.points[k + 1] - fixes.points[k]; };
  for (Index k = 0, last = -1; k < size_of(steps); ++k) {
    if (steps[k] == 0 || is_leap(steps, k)) continue;
    if (last >= 0) {
      alignment += step(k).dot(step(last));
      products += steps[k] * steps[last];
    }
    last = k;
  }
  return alignment >= min_persistence * products;
}

/// The typical extent of the log's excursions, and how many reach half of it.
Weighted scale_of(const Fixes& fixes) {
  std::vector<double> steps(fixes.size() - 1);
  for (Index k = 0; k < size_of(steps); ++k) steps[k] = fixes.distance(k, k + 1);
  const std::vector<double> extents = excursions_of(fixes, steps);
  const double longest = *std::max_element(extents.begin(), extents.end());
  const double jitter =
      min_excursion_steps * usual(size_of(steps), [&](Index k) { return steps[k]; });
  if (longest == 0 || (longest < jitter && !is_persistent(fixes, steps))) return {0, 0};
  std::vector<Weighted> counted;
  for (const double extent : extents) {
    if (extent > std::min(jitter, min_scale_share * longest)) counted.emplace_back(extent, 1);
  }
  const double scale = typical_length(counted);
  const auto is_leg = [&](double extent) { return extent >= scale / 2; };
  return {scale, std::count_if(extents.begin(), extents.end(), is_leg)};
}

}  // namespace

Scales estimate_scales(const Logs& logs, const Execution& execution) {
  std::vector<Weighted> found(logs.size());
  logs.each("finding scales", 25, execution,
            [&](Index log, const Fixes& fixes, Checkpoint&) { found[log] = scale_of(fixes); });
  Scales scales;
  scales.logs.reserve(found.size());
  for (const auto& [scale, excursions] : found) scales.logs.push_back(scale);
  const double floor = min_scale_share * typical_length(found);
  for (auto& [scale, excursions] : found) excursions = scale > floor ? excursions : 0;
  scales.fleet = weighted_median(found);
  return scales;
}

}  // namespace trajkit::legs
