#pragma once

#include <vector>

#include "motion/geometry/advisor.hpp"
#include "motion/geometry/labelling.hpp"
#include "motion/geometry/models.hpp"

namespace trajkit::motion {

/// Gives any track of the scene to one of the motions or to none, by how it fits each motion as a
/// whole and the piece of it that the track has most affinity for.
class Assigner {
 public:
  /// `weights` has one for each track of the sample, for fitting. With `may_dissolve`, a motion
  /// that is nothing like a rigid one gets no tracks.
  Assigner(const Batch& sample, const Grouping& grouping, const std::vector<float>& weights,
           bool may_dissolve, const Advisor& advisor, const Execution& execution);

  /// What a `Labeller` returns. `strays` is from `Screen`.
  [[nodiscard]] FloatMatrix operator()(const Batch& batch, const Eigen::VectorXf& strays) const;

 private:
  struct Fitted {
    Members tracks;
    Models models;
    Misfit usual;
  };

  /// A motion that a track may belong to, with the sum and the greatest of their affinities.
  struct Candidate {
    Index track, motion, piece;
    float sum, most, share_of_sum, share_of_most;
  };

  [[nodiscard]] std::vector<Candidate> candidates(const Batch& batch) const;

  const Members& sample_;
  const Grouping& grouping_;
  bool may_dissolve_;
  const Advisor& advisor_;
  const Execution& execution_;
  std::vector<Fitted> pieces_, motions_;
};

}  // namespace trajkit::motion
