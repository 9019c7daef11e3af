#include <algorithm>
#include <cmath>

#include "core/order_statistics.hpp"
#include "motion/geometry/correspondences.hpp"

namespace trajkit::motion {
namespace {

using kernels::lane_block;

// Gaps, as shares of the frames in which three tracks of four are seen. Half or twice these did
// about as well on synthetic scenes.
constexpr double shortest_gap = 0.05, longest_gap = 0.45;
// A track should be seen in more than this many pairs on average. Six did worse.
constexpr Index target_pairs_per_track = 12;
constexpr Index max_pairs = 8 * lane_block;
// Steps of this size fill an interval most evenly.
constexpr double golden_step = 0.6180339887;

bool sees(const Scene& scene, FramePair pair, Index track) {
  return scene.seen(track, pair.first) && scene.seen(track, pair.second);
}

}  // namespace

FramePairs spread_pairs(const Scene& scene, const IndexList& tracks, Random& random) {
  const IndexList frames = scene.frames_that_see(tracks);
  const Index size = size_of(frames);
  Indices lifetimes(tracks.size());
  for (Index i = 0; i < lifetimes.size(); ++i) lifetimes[i] = scene.seen_frames(tracks[i]);
  const Index lifetime = value_at_rank(lifetimes, lifetimes.size() / 4);
  const double phase = random.uniform();
  const auto spread = [&](Index count) {
    FramePairs pairs;
    for (Index i = 0; i < count; ++i) {
      const double turn = std::fmod(phase + (static_cast<double>(i) * golden_step), 1);
      const double share = shortest_gap * std::pow(longest_gap / shortest_gap, turn);
      const Index gap = std::max<Index>(std::lround(static_cast<double>(lifetime) * share), 1);
      const Index first = ((2 * i) + 1) * (size - gap) / (2 * count);
      pairs.push_back({frames[first], frames[first + gap]});
    }
    return pairs;
  };
  FramePairs fewest = spread(lane_block);
  if (lifetime == size) return fewest;
  Index seen = 1;
  for (const Index track : tracks) {
    for (const FramePair pair : fewest) seen += sees(scene, pair, track) ? 1 : 0;
  }
  return spread(
      std::min(lane_block * (1 + (target_pairs_per_track * lifetimes.size() / seen)), max_pairs));
}

FramePairs pairs_that_see(const Scene& scene, const IndexList& tracks) {
  FramePairs pairs;
  for (const Index track : tracks) {
    if (pairs.size() == max_pairs) break;
    if (std::any_of(pairs.begin(), pairs.end(),
                    [&](FramePair pair) { return sees(scene, pair, track); }))
      continue;
    const IndexList frames = scene.frames_that_see({track});
    const std::size_t middle = frames.size() / 2;
    pairs.push_back({frames[middle - 1], frames[std::min(middle + 1, frames.size() - 1)]});
  }
  for (std::size_t i = 0; pairs.size() % lane_block != 0; ++i) pairs.push_back(pairs[i]);
  return pairs;
}

}  // namespace trajkit::motion
