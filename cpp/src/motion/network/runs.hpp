#pragma once

#include <optional>

#include "motion/scene.hpp"

namespace trajkit::motion {

/// The frames [begin, end).
struct FrameRun {
  Index begin = 0, end = 0;

  [[nodiscard]] Index size() const { return end - begin; }
};

/// Fills each gap of at most that many frames between two seen frames, with a straight line.
void bridge(Track& track, Index longest_gap);

/// Fills all gaps: with straight lines between seen frames, and with the nearest value at the ends.
void bridge_and_hold(Track& track);

/// Bridges the short gaps as a first guess, and returns the longest run without a gap.
FrameRun run_to_embed(Track& track);

/// If most runs of the scene are a frame or two long, too few tracks are seen together in any two
/// frames. Then this gives the tracks with their short gaps bridged, and otherwise nothing.
std::optional<Matrix> bridged_if_flickering(const Scene& scene);

}  // namespace trajkit::motion
