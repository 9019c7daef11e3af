#pragma once

#include "trajkit/execution.hpp"
#include "trajkit/motion/model.hpp"
#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

/// A unit vector for each track, near those of the same rigid motion. The first 32 columns
/// come from the whole scene. The last 64 are small, and describe the track's longest run by itself
/// (Lochman, Olsson and Zach, 2024). A model with no scene network gives only those.
///
/// A track seen in fewer than two frames gets NaN. Time is linear in the input.
FloatMatrix embed(const Tracks& tracks, const Model& model, const Execution& execution = {});

/// The basis that the network estimates from each feature, for a scene of `frames` frames, at
/// `times` that count frames from 0 and need not be whole. Each row is a row-major matrix with
/// 2 * times.size() rows and `rank` columns. It spans the track less the scene's mean position.
FloatMatrix estimate_bases(const Eigen::Ref<const FloatMatrix>& features, Index frames,
                           const Eigen::Ref<const Vector>& times, const Model& model,
                           const Execution& execution = {});

}  // namespace trajkit::motion
