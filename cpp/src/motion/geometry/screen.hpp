#pragma once

#include "motion/geometry/advisor.hpp"
#include "motion/geometry/survey.hpp"

namespace trajkit::motion {

/// Finds tracks that follow no motion, before they can spoil a group. Such a track is far from even
/// its preferred hypotheses, shares them with no other, and zigzags beside its closest neighbour.
class Screen {
 public:
  Screen(const Survey& survey, const Advisor& advisor, const Execution& execution);

  /// The logit that each track is a stray.
  [[nodiscard]] Eigen::VectorXf of(const Batch& batch) const {
    return judge(batch, describe(batch));
  }
  [[nodiscard]] Eigen::VectorXf of_sample() const {
    return judge(survey_.sample(), sample_traits_);
  }

 private:
  [[nodiscard]] FloatMatrix describe(const Batch& batch) const;
  [[nodiscard]] Eigen::VectorXf judge(const Batch& batch, const FloatMatrix& traits) const;

  const Survey& survey_;
  const Advisor& advisor_;
  const Execution& execution_;
  FloatMatrix sample_traits_;
  Eigen::RowVectorXf typical_;
};

}  // namespace trajkit::motion
