#include "trajkit/motion/segment.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "motion/geometry/pipeline.hpp"
#include "motion/network/attempts.hpp"
#include "motion/network/ward.hpp"
#include "motion/ordered_scene.hpp"

namespace trajkit::motion {
namespace {

// The time of the scene network grows with the cube of the count.
constexpr Index max_motions = 100;
// In lifetimes of a track. On synthetic clips of 20 the error was 1%, at 30 it was 8%, and at 50 it
// was 41%, all with a confidence of 0.9: the frame pairs no longer link the tracks of one motion.
constexpr Index max_clip_lifetimes = 22;

void check_count(Index n_motions, Index usable, Index limit) {
  require(n_motions >= 1, "n_motions is ", n_motions, "; it must be at least 1");
  require(n_motions <= usable, "n_motions is ", n_motions, ", but only ", usable,
          " tracks are seen in two frames or more");
  require(n_motions <= limit, "n_motions is ", n_motions, "; the limit is ", limit);
}

/// Lengths count only the frames that see any track. The mean lifetime is that of a seen point's
/// track, so that many brief tracks do not outweigh those that link the clip.
void check_lifetimes(const Scene& scene, const IndexList& usable) {
  const IndexList frames = scene.frames_that_see(usable);
  Index points = 0, lifetimes = 0;
  for (const Index track : usable) {
    const auto sees = [&](Index frame) { return scene.seen(track, frame); };
    const Index lifetime = std::find_if(frames.rbegin(), frames.rend(), sees).base() -
                           std::find_if(frames.begin(), frames.end(), sees);
    points += scene.seen_frames(track);
    lifetimes += scene.seen_frames(track) * lifetime;
  }
  const Index lifetime = lifetimes / points;
  require(size_of(frames) <= max_clip_lifetimes * lifetime, "the tracks last for about ", lifetime,
          " of ", frames.size(),
          " frames, too few to link the whole clip; cut it into clips of up to ",
          max_clip_lifetimes * lifetime / 2, " frames");
}

/// Numbers the motions from the largest down, and leaves no number out.
void sort_by_size(Indices& labels) {
  std::vector<IndexList> groups = members_of(labels);
  std::sort(groups.begin(), groups.end(), [](const IndexList& a, const IndexList& b) {
    return a.size() != b.size() ? a.size() > b.size() : a < b;
  });
  Index label = 0;
  for (const IndexList& group : groups) labels(group).setConstant(label++);
}

}  // namespace

Segmentation segment(const Tracks& tracks, const SegmentOptions& options,
                     const Execution& execution) {
  const OrderedScene ordered(Scene(tracks, frames_to_embed, execution), execution);
  const Scene& scene = ordered.scene();
  const IndexList usable = scene.usable_tracks();
  check_count(options.n_motions.value_or(1), size_of(usable), max_motions);
  check_lifetimes(scene, usable);
  Segmentation found = options.method == Method::geometry
                           ? segment_spectrally(scene, usable, options, execution)
                           : segment_with_network(scene, usable, options, execution);
  sort_by_size(found.labels);
  return {ordered.as_given(found.labels), ordered.as_given(found.confidence)};
}

Indices segment(const Tracks& tracks, std::optional<Index> n_motions, const Model& model,
                const Execution& execution) {
  const OrderedScene ordered(Scene(tracks, frames_to_embed, execution), execution);
  const Scene& scene = ordered.scene();
  const IndexList usable = scene.usable_tracks();
  check_count(n_motions.value_or(1), size_of(usable), max_ward_tracks);
  check_lifetimes(scene, usable);
  if (!n_motions) {
    const SegmentOptions options{std::nullopt, 0, Method::hybrid, model};
    n_motions = segment_with_network(scene, usable, options, execution).labels.maxCoeff() + 1;
  }
  Indices labels =
      group_by_features(scene, usable, std::max<Index>(*n_motions, 1), model, execution);
  sort_by_size(labels);
  return ordered.as_given(labels);
}

}  // namespace trajkit::motion
