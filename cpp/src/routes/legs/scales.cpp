#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "routes/legs/logs.hpp"

namespace trajkit::legs {
namespace {

// An excursion ends once the vehicle has come back by this share of the farthest that it got.
constexpr double return_share = 0.3;
// Growth of an excursion's extent, as a share, that counts as progress.
constexpr double growth_margin = 0.02;
// Time without progress that ends an excursion, as a multiple of the time that it had taken.
constexpr double max_stall = 4;
// A step is a leap, over a gap or to a wild position, if it is this many times as long as those
// two and four steps from it.
constexpr double leap_ratio = 8;
// Mean cosine between successive steps that makes a log directed. It is -0.5 for white noise and 0
// for a random walk.
constexpr double min_persistence = 0.1;
// Added to that, over the root of the number of steps, to allow for chance.
constexpr double persistence_margin = 1.5;
// The most that is ever required, so that a short straight trip passes.
constexpr double sure_persistence = 0.5;
// Extent that is more than jitter, in lower quartiles of the steps.
constexpr double min_excursion_steps = 20;
constexpr Index step_sample = 63;
// Squared extent over the sum of squared steps that a random walk seldom reaches.
constexpr double min_straight_steps = 8;
// Share of the fleet's scale beyond which no log is taken for jitter.
constexpr double max_jitter_share = 0.15;
// A log that is not directed is tried with one fix in this many, down to this many fixes.
constexpr Index thinning = 4;
constexpr Index min_thinned = 12;
// An excursion or a log is small under this share of the others' extent.
constexpr double min_scale_share = 0.05;
// A small log counts towards the fleet's scale only with this many excursions, and at this share of
// the speed of the fast logs.
constexpr double min_small_excursions = 6;
constexpr double min_small_speed_share = 0.1;
// Under this share of that speed no log counts, so that ships at anchor do not.
constexpr double min_speed_share = 0.02;
// The fast logs are at this quantile of all the way that is travelled.
constexpr double fast_quantile = 0.9;
constexpr Index speed_sample = 31;

/// A length, and how much it counts.
using Weighted = std::pair<double, double>;

double weighted_quantile(std::vector<Weighted>& values, double share) {
  std::sort(values.begin(), values.end());
  double rest = 0;
  for (const auto& [value, weight] : values) rest += share * weight;
  for (const auto& [value, weight] : values) {
    rest -= weight;
    if (rest <= 0 && weight > 0) return value;
  }
  return 0;
}

/// Weighted by their roots, so that neither many short ones nor a few long ones decide. The weight
/// that comes in is how many there are of each.
double typical_length(std::vector<Weighted> lengths) {
  for (auto& [length, weight] : lengths) weight *= std::sqrt(length);
  return weighted_quantile(lengths, 0.5);
}

bool is_leap(const std::vector<double>& steps, Index k) {
  double around = 0;
  for (const Index other : {k - 4, k - 2, k + 2, k + 4}) {
    if (other >= 0 && other < size_of(steps)) around = std::max(around, steps[other]);
  }
  return steps.size() > 3 && steps[k] > leap_ratio * around;
}

struct Excursion {
  double extent = 0;
  /// The sum of its squared steps, up to its farthest fix.
  double squares = 0;
};

/// An excursion needs no scale: it lasts for as long as it leads away.
std::vector<Excursion> excursions_of(const Fixes& fixes, const std::vector<double>& steps) {
  std::vector<Excursion> found(1);
  Index start = 0;
  Index farthest = 0;
  // When it set out, which is after any stay at its start, and when it last grew by the margin.
  double set_out = fixes.times[0];
  double grew = set_out;
  double extent_then = 0;
  double squares_since = 0;
  for (Index k = 1; k < fixes.size(); ++k) {
    const double extent = found.back().extent;
    const double distance = fixes.distance(start, k);
    const double now = fixes.times[k];
    squares_since += steps[k - 1] * steps[k - 1];
    const bool leaps = steps[k - 1] > extent && is_leap(steps, k - 1);
    if (leaps || distance <= extent) {
      const bool returns = !leaps && distance < (1 - return_share) * extent;
      if (!leaps && !returns && now - grew <= max_stall * (grew - set_out)) continue;
      start = returns ? farthest : k;
      set_out = now;
      extent_then = 0;
      if (extent > 0) found.emplace_back();
    }
    farthest = k;
    Excursion& own = found.back();
    own.extent = start < k ? fixes.distance(start, k) : 0;
    own.squares += start < k ? squares_since : 0;
    squares_since = 0;
    if (own.extent < (1 + growth_margin) * extent_then) continue;
    extent_then = own.extent;
    grew = now;
  }
  return found;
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

/// The median over a sample of its way.
double speed_of(const Fixes& fixes, const std::vector<double>& steps) {
  std::vector<Weighted> speeds;
  speeds.reserve(speed_sample);
  for (const Index k : evenly_spaced(size_of(steps), speed_sample)) {
    const double time = fixes.times[k + 1] - fixes.times[k];
    if (time > 0) speeds.emplace_back(steps[k] / time, steps[k]);
  }
  return weighted_quantile(speeds, 0.5);
}

enum class Kind : std::uint8_t { jitter, wandering, directed };

struct Movement {
  /// The typical extent of a log's excursions, and how many reach half of it.
  double scale = 0, excursions = 0;
  double speed = 0;
  Kind kind = Kind::jitter;
};

Movement movement_of(const Fixes& fixes) {
  std::vector<double> steps(fixes.size() - 1);
  for (Index k = 0; k < size_of(steps); ++k) steps[k] = fixes.distance(k, k + 1);
  const std::vector<Excursion> excursions = excursions_of(fixes, steps);
  double longest = 0;
  for (const Excursion& own : excursions) longest = std::max(longest, own.extent);
  if (longest == 0) return {};
  std::vector<double> sample;
  sample.reserve(step_sample);
  for (const Index k : evenly_spaced(size_of(steps), step_sample)) {
    if (steps[k] > 0) sample.push_back(steps[k]);
  }
  const double jitter = sample.empty() ? 0 : min_excursion_steps * quantile(sample, 0.25);
  std::vector<Weighted> counted;
  for (const auto [extent, squares] : excursions) {
    const bool is_straight = extent * extent > min_straight_steps * squares;
    if (is_straight || extent > std::min(jitter, min_scale_share * longest))
      counted.emplace_back(extent, 1);
  }
  const double scale = typical_length(counted);
  const auto is_leg = [&](const Excursion& own) { return own.extent >= scale / 2; };
  const auto count =
      static_cast<double>(std::count_if(excursions.begin(), excursions.end(), is_leg));
  if (is_directed(fixes, steps)) return {scale, count, speed_of(fixes, steps), Kind::directed};
  return {scale, count, 0, longest < jitter ? Kind::jitter : Kind::wandering};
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

Scales estimate_scales(const Logs& logs, std::optional<double> fleet, const Execution& execution) {
  std::vector<Movement> movements(logs.size());
  logs.each("finding scales", 25, execution, [&](const Fixes& fixes, Checkpoint&) {
    movements[fixes.log] = movement_at_any_rate(fixes);
  });
  // Receivers that drift must not set the scale, however many they are.
  Kind best = Kind::wandering;
  for (const Movement& movement : movements) best = std::max(best, movement.kind);
  std::vector<Weighted> lengths;
  std::vector<Weighted> speeds;
  for (const auto& [scale, excursions, speed, kind] : movements) {
    lengths.emplace_back(scale, kind == best ? excursions : 0);
    speeds.emplace_back(speed, lengths.back().second * scale);
  }
  const double least_scale = min_scale_share * typical_length(lengths);
  const double fast = weighted_quantile(speeds, fast_quantile);
  for (Index log = 0; log < logs.size(); ++log) {
    const auto& [scale, excursions, speed, kind] = movements[log];
    const bool is_regular =
        excursions >= min_small_excursions && speed >= min_small_speed_share * fast;
    if (speed < min_speed_share * fast || (scale <= least_scale && !is_regular))
      lengths[log].second = 0;
  }
  Scales scales{{}, fleet.value_or(weighted_quantile(lengths, 0.5))};
  scales.logs.reserve(movements.size());
  for (const auto& [scale, excursions, speed, kind] : movements) {
    // A few fixes with a corner look like jitter, but are not if they get far.
    const bool moves = kind != Kind::jitter || scale > max_jitter_share * scales.fleet;
    scales.logs.push_back(moves && scales.fleet > 0 ? scale : 0);
  }
  return scales;
}

}  // namespace trajkit::legs
