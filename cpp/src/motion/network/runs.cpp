#include "motion/network/runs.hpp"

#include <algorithm>

#include "core/memory.hpp"

namespace trajkit::motion {
namespace {

// A gap is short up to this many frames, or this share of the scene. Bridging only two
// frames did worse on the `tune` scenes with scattered gaps.
constexpr Index short_gap = 4;
constexpr Index short_gaps_in_scene = 5;
// Bridging began to help on the `tune` scenes when about half their points were hidden at random.
constexpr double min_unbroken_share = 0.5;

Index longest_short_gap(Index frames) { return std::max(short_gap, frames / short_gaps_in_scene); }

bool seen(const Track& track, Index frame) { return !std::isnan(track.row(frame).sum()); }

FrameRun longest_run(const Track& track) {
  FrameRun best;
  for (FrameRun run; run.end < track.rows();) {
    if (!seen(track, run.end++)) run.begin = run.end;
    if (run.size() > best.size()) best = run;
  }
  return best;
}

}  // namespace

void bridge(Track& track, Index longest_gap) {
  for (Index last = -1, frame = 0; frame < track.rows(); ++frame) {
    if (!seen(track, frame)) continue;
    if (last >= 0 && frame - last - 1 <= longest_gap) {
      for (Index between = last + 1; between < frame; ++between) {
        const double share =
            static_cast<double>(between - last) / static_cast<double>(frame - last);
        track.row(between) = track.row(last) + share * (track.row(frame) - track.row(last));
      }
    }
    last = frame;
  }
}

void bridge_and_hold(Track& track) {
  bridge(track, track.rows());
  const FrameRun run = longest_run(track);
  track.topRows(run.begin).rowwise() = track.row(run.begin);
  track.bottomRows(track.rows() - run.end).rowwise() = track.row(run.end - 1);
}

FrameRun run_to_embed(Track& track) {
  bridge(track, longest_short_gap(track.rows()));
  if (const FrameRun run = longest_run(track); run.size() >= frames_to_fit) return run;
  // Only brief runs far apart: the lines between them say more than any one of them.
  bridge(track, track.rows());
  return longest_run(track);
}

std::optional<Matrix> bridged_if_flickering(const Scene& scene) {
  if (!scene.has_gaps_to_fill()) return std::nullopt;
  // Frames that see nothing break no run.
  const IndexList all = numbers_below(scene.size()), frames = scene.frames_that_see(all);
  Index steps = 0, unbroken = 0;
  for (const Index track : all) {
    steps += std::max<Index>(scene.seen_frames(track) - 1, 0);
    for (std::size_t i = 1; i < frames.size(); ++i)
      unbroken += scene.seen(track, frames[i - 1]) && scene.seen(track, frames[i]) ? 1 : 0;
  }
  if (static_cast<double>(unbroken) >= min_unbroken_share * static_cast<double>(steps))
    return std::nullopt;
  auto bridged = allocate<Matrix>(static_cast<double>(scene.size()), 2 * scene.frames(),
                                  "a working copy of the tracks", "use fewer tracks");
  Track track;
  for (const Index number : all) {
    track = scene.pixels(number);
    bridge(track, longest_short_gap(scene.frames()));
    bridged.row(number) = track.reshaped<Eigen::RowMajor>();
  }
  return bridged;
}

}  // namespace trajkit::motion
