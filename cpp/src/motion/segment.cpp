#include "trajkit/motion/segment.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "motion/background.hpp"
#include "motion/geometry/pipeline.hpp"
#include "motion/network/attempts.hpp"
#include "motion/network/ward.hpp"
#include "motion/ordered_scene.hpp"
#include "motion/stages.hpp"
#include "motion/windows.hpp"

namespace trajkit::motion {
namespace {

// The time of the scene network grows with the cube of the count.
constexpr Index max_motions = 100;

Segmentation segment_by_embedding(const Scene& scene, const IndexList& usable,
                                  const SegmentOptions& options, const Execution& execution) {
  const Index count =
      options.n_motions
          ? *options.n_motions
          : segment_with_network(scene, usable, options, execution).labels.maxCoeff() + 1;
  return {group_by_features(scene, usable, std::max<Index>(count, 1), options.model, execution),
          Vector::Constant(scene.size(), NAN)};
}

void check_count(const SegmentOptions& options, Index usable) {
  const Index count = options.n_motions.value_or(1),
              limit = options.method == Method::embedding ? max_ward_tracks : max_motions;
  require(count >= 1, "n_motions is ", count, "; it must be at least 1");
  require(count <= usable, "n_motions is ", count, ", but only ", usable,
          " tracks are seen in two frames or more");
  require(count <= limit, "n_motions is ", count, "; the limit is ", limit);
}

}  // namespace

Segmentation segment_at_once(const Scene& scene, const SegmentOptions& options,
                             const Execution& execution) {
  const IndexList usable = scene.usable_tracks();
  check_count(options, size_of(usable));
  const auto method = options.method == Method::hybrid     ? segment_with_network
                      : options.method == Method::geometry ? segment_spectrally
                                                           : segment_by_embedding;
  return method(scene, usable, options, execution);
}

Segmentation segment(const Tracks& tracks, const SegmentOptions& options,
                     const Execution& execution) {
  const OrderedScene ordered(Scene(tracks, frames_to_embed, execution), execution);
  const Scene& scene = ordered.scene();
  const IndexList usable = scene.usable_tracks();
  check_count(options, size_of(usable));
  std::optional<Segmentation> found = segment_in_windows(scene, usable, options, execution);
  if (!found) {
    found = segment_at_once(scene, options, execution);
    find_background(scene, found->labels);
  }
  return {ordered.as_given(found->labels), ordered.as_given(found->confidence)};
}

Indices segment(const Tracks& tracks, std::optional<Index> n_motions, const Model& model,
                const Execution& execution) {
  return segment(tracks, {n_motions, 0, Method::embedding, model}, execution).labels;
}

}  // namespace trajkit::motion
