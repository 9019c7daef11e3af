#pragma once

#include <memory>

#include "motion/scene.hpp"

namespace trajkit::motion {

/// A copy of a scene to draw samples from. Its tracks are sorted by their coordinates, so that the
/// samples are the same however the tracks were given. If they flicker, short gaps are bridged.
class OrderedScene {
 public:
  OrderedScene(const Scene& given, const Execution& execution);

  [[nodiscard]] const Scene& scene() const { return *scene_; }

  /// From a row for each track of the copy.
  template <class Rows>
  [[nodiscard]] Rows as_given(const Rows& rows) const {
    Rows given(rows.rows(), rows.cols());
    for (Index i = 0; i < rows.rows(); ++i) given.row(order_[i]) = rows.row(i);
    return given;
  }

 private:
  IndexList order_;
  Matrix tracks_;
  std::unique_ptr<const Scene> scene_;
};

}  // namespace trajkit::motion
