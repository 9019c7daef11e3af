#pragma once

#include "trajkit/execution.hpp"
#include "trajkit/motion/model.hpp"
#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

/// A unit vector for each track, near those of the same rigid motion (Lochman, Olsson and Zach,
/// 2024). A track learns nothing of the others but the scene's one shift and scale.
///
/// Short gaps are bridged, and the feature is that of the longest run. A track seen in fewer than
/// two frames gets NaN. Time is linear in the input, and little memory is used beyond the result.
FloatMatrix embed(const Tracks& tracks, const Model& model, const Execution& execution = {});

/// The basis that the network estimates from each feature, for a scene of `frames` frames, at
/// `times` that count frames from 0 and need not be whole. Each row is a row-major matrix with
/// 2 * times.size() rows and `rank` columns. It spans the track less the scene's mean position.
FloatMatrix estimate_bases(const Eigen::Ref<const FloatMatrix>& features, Index frames,
                           const Eigen::Ref<const Vector>& times, const Model& model,
                           const Execution& execution = {});

}  // namespace trajkit::motion
