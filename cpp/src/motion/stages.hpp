#pragma once

// The public functions, for a scene that has been checked already.

#include "motion/scene.hpp"
#include "trajkit/motion/model.hpp"

namespace trajkit::motion {

FloatMatrix embed(const Scene& scene, const Model& model, const Execution& execution);
Matrix complete(const Scene& scene, const Model& model, const Execution& execution);

}  // namespace trajkit::motion
