#pragma once

#include "motion/scene.hpp"

namespace trajkit::motion {

/// Gives 0 to the motion that holds most of the picture's border: in a close-up a body has more
/// tracks, but the background lies around it. Tracks that `have_moved` before count for less.
void find_background(const Scene& scene, Indices& labels, const IndexList& have_moved = {});

/// Numbers the motions after the background from the largest down, and leaves no number out.
void number_bodies(Indices& labels);

/// Water, leaves and onlookers stir, but go nowhere. A motion joins the background, label 0, if it
/// is far from rigid and much slower against the background than the main body is.
void absorb_dynamic_background(const Scene& scene, Indices& labels);

}  // namespace trajkit::motion
