#pragma once

// The public functions and their steps, for a scene that has been checked already.

#include "core/parallel_for.hpp"
#include "motion/scene.hpp"
#include "trajkit/motion/segment.hpp"

namespace trajkit::motion {

/// With no windows, and with the motions in no particular order.
Segmentation segment_at_once(const Scene& scene, const SegmentOptions& options,
                             const Execution& execution);
FloatMatrix track_features(const Scene& scene, const Model& model, const Execution& execution);
Matrix complete(const Scene& scene, const Eigen::Ref<const Indices>& labels, const Model& model,
                const Execution& execution);

/// The tracks of one motion, each propagated from where it was last seen: forwards in time, or
/// backwards. It has a row for each frame and two columns for each track, in scene units. What
/// cannot be reached that way is NaN.
///
/// A track's next step is predicted by locally weighted linear regression on the tracks that are
/// seen. The regressors are the position and the displacement over the last few frames, which shows
/// depth. So it is nearly exact for an affine camera, given two seen frames, and locally linear
/// under perspective.
Matrix propagate_tracks(const Scene& scene, const IndexList& group, bool backwards,
                        Checkpoint& checkpoint);

}  // namespace trajkit::motion
