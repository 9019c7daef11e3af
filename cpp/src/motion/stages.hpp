#pragma once

// The public functions, for a scene that has been checked already.

#include "motion/scene.hpp"
#include "trajkit/motion/model.hpp"

namespace trajkit::motion {

FloatMatrix embed(const Scene& scene, const Model& model, const Execution& execution);
Matrix complete(const Scene& scene, const Eigen::Ref<const Indices>& labels, const Model& model,
                const Execution& execution);

/// The tracks of a scene after `complete`, without a copy if there is nothing to fill.
class CompletedTracks {
 public:
  CompletedTracks(const Scene& scene, const Eigen::Ref<const Indices>& labels, const Model& model,
                  const Execution& execution)
      : completed_(scene.has_gaps_to_fill() ? complete(scene, labels, model, execution) : Matrix()),
        given_(scene.tracks()) {}

  [[nodiscard]] Tracks tracks() const {
    return completed_.size() > 0 ? Tracks(completed_) : given_;
  }

 private:
  Matrix completed_;
  const Tracks& given_;
};

}  // namespace trajkit::motion
