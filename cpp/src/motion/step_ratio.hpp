#pragma once

#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

/// The root mean square step from frame to frame over that from track to track, in a few of each.
/// It is large if frames and tracks have been swapped, and NaN if too little is seen to tell.
double step_ratio(const Tracks& tracks);

}  // namespace trajkit::motion
