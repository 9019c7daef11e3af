#include "routes/deviations/stretch.hpp"

#include <algorithm>

namespace trajkit::deviations {
namespace {

// One fix alone tells of a detour only if it is this share of the scale off.
constexpr double lone_fix_share = 0.03;
// A leg is back once it has stayed on its route for this share of the scale.
constexpr double crossing_share = 0.06;
// It starts or ends elsewhere if its offset there is over this share of the largest.
constexpr double open_share = 0.15;

}  // namespace

Stretch oddest_stretch(const Track& track, const std::vector<double>& offsets, double scale,
                       const std::function<bool(Index)>& is_off,
                       const std::function<double(Index, Index)>& score_of) {
  Stretch oddest;
  for (Index first = 0; first < track.size(); ++first) {
    if (!is_off(first)) continue;
    Index last = first;
    for (Index k = first + 1; k < track.size(); ++k) {
      if (is_off(k)) {
        last = k;
      } else if (track.along[k] - track.along[last + 1] > crossing_share * scale) {
        break;
      }
    }
    const double peak = *std::max_element(offsets.begin() + first, offsets.begin() + last + 1);
    const double at_ends =
        std::max(first == 0 ? offsets.front() : 0, last + 1 == track.size() ? offsets.back() : 0);
    double score = score_of(first, last);
    if (at_ends > open_share * peak) score = saturated(score, max_open_score);
    if (score > oddest.score) oddest = {first, last, score};
    first = last;
  }
  return oddest;
}

std::vector<double> without_spikes(const Track& track, const std::vector<double>& offsets,
                                   double scale) {
  std::vector<double> steps(track.size());
  for (Index k = 0; k < track.size(); ++k) steps[k] = track.step(k);
  const double usual = quantile(steps, 0.75);
  std::vector<double> limited = offsets;
  for (Index k = 0; k < track.size(); ++k) {
    const double beside =
        std::max(k > 0 ? offsets[k - 1] : 0, k + 1 < track.size() ? offsets[k + 1] : 0);
    const double leap = offsets[k] > lone_fix_share * scale ? std::max(usual, beside) : beside;
    limited[k] = std::min(offsets[k], beside + leap);
  }
  return limited;
}

Index report(const Track& track, const std::vector<double>& offsets, Stretch stretch,
             Deviation& found) {
  if (stretch.score < 1) stretch = {0, track.size() - 1};
  const auto begin = offsets.begin();
  const Index farthest = std::max_element(begin + stretch.first, begin + stretch.last + 1) - begin;
  found.offset = offsets[farthest];
  found.farthest = track.rows[farthest];
  if (stretch.first > 0) found.left = track.rows[stretch.first - 1];
  if (stretch.last + 1 < track.size()) found.back = track.rows[stretch.last + 1];
  return farthest;
}

}  // namespace trajkit::deviations
