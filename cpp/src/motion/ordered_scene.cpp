#include "motion/ordered_scene.hpp"

#include <algorithm>

#include "core/parallel_for.hpp"
#include "motion/network/runs.hpp"

namespace trajkit::motion {

OrderedScene::OrderedScene(const Scene& given, const Execution& execution)
    : order_(numbers_below(given.size())) {
  const auto key = [&](Index track, Index column) {
    return given.seen(track, column / 2) ? given.tracks()(track, column) : INFINITY;
  };
  run_serially("sorting", execution, [&](Checkpoint& checkpoint) {
    std::sort(order_.begin(), order_.end(), [&](Index a, Index b) {
      Index column = 0;
      while (column + 1 < 2 * given.frames() && key(a, column) == key(b, column)) ++column;
      checkpoint.spend(10 + column);
      return std::pair(key(a, column), a) < std::pair(key(b, column), b);
    });
  });
  tracks_ = rows_of<Matrix>(given.tracks(), order_);
  scene_ = std::make_unique<const Scene>(tracks_, frames_to_embed, execution);
  if (std::optional<Matrix> bridged = bridged_if_flickering(*scene_)) {
    tracks_ = std::move(*bridged);
    scene_ = std::make_unique<const Scene>(tracks_, frames_to_embed, execution);
  }
}

}  // namespace trajkit::motion
