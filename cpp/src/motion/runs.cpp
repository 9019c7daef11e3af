#include "motion/runs.hpp"

#include <algorithm>

namespace trajkit::motion {
namespace {

// A gap is short up to this many frames, or this share of the scene. Bridging only two
// frames did worse on the `tune` scenes with scattered gaps.
constexpr Index short_gap = 4;
constexpr Index short_gaps_in_scene = 5;

bool seen(const Track& track, Index frame) { return !std::isnan(track(frame, 0)); }

Run longest_run(const Track& track) {
  Run best;
  for (Run run; run.end < track.rows();) {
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
  const Run run = longest_run(track);
  track.topRows(run.begin).rowwise() = track.row(run.begin);
  track.bottomRows(track.rows() - run.end).rowwise() = track.row(run.end - 1);
}

Run run_to_embed(Track& track) {
  bridge(track, std::max(short_gap, track.rows() / short_gaps_in_scene));
  if (const Run run = longest_run(track); run.size() >= frames_to_fit) return run;
  // Only glimpses far apart: the lines between them say more than any one of them.
  bridge(track, track.rows());
  return longest_run(track);
}

}  // namespace trajkit::motion
