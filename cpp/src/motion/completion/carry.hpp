#pragma once

#include "core/parallel_for.hpp"
#include "motion/members.hpp"
#include "motion/scene.hpp"

namespace trajkit::motion {

/// The tracks of one motion, each carried on from where it was last seen: forwards in time, or
/// backwards. It has a row for each frame and two columns for each track, in scene units. What
/// cannot be reached that way is NaN.
///
/// A track takes the step that the others take. That is regressed on their positions and on their
/// last few steps, which tell their depth, with more weight on those that are near in both. So it
/// is nearly exact for an affine camera, given two seen frames, and follows perspective piece by
/// piece.
Matrix carry_along(const Scene& scene, const Members& group, bool backwards,
                   Checkpoint& checkpoint);

}  // namespace trajkit::motion
