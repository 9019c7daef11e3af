#include "trajkit/motion/segment.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.hpp"
#include "motion/geometry/pipeline.hpp"
#include "motion/network/grouping.hpp"
#include "motion/network/runs.hpp"
#include "motion/random.hpp"
#include "motion/stages.hpp"
namespace trajkit::motion {
namespace {

// Ward's method takes 36 MB for this many, and grows with the square.
constexpr Index max_ward_tracks = 3000;
// The time for merging grows with up to the fourth power of the count.
constexpr Index max_motions = 100;
// Scenes take about two on average. On the `tune` halves, most of the gain comes by the fifth.
constexpr Index attempts = 7;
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

/// The tracks by their coordinates, with unseen ones last. Samples that are drawn in this order are
/// the same however the tracks were given.
IndexList canonical_order(const Scene& scene, const Execution& execution) {
  IndexList order = numbers_below(scene.size());
  const auto key = [&](Index track, Index column) {
    return scene.seen(track, column / 2) ? scene.tracks()(track, column) : INFINITY;
  };
  run_serially("sorting", execution, [&](Checkpoint& checkpoint) {
    std::sort(order.begin(), order.end(), [&](Index a, Index b) {
      Index column = 0;
      while (column + 1 < 2 * scene.frames() && key(a, column) == key(b, column)) ++column;
      checkpoint.spend(10 + column);
      return std::pair(key(a, column), a) < std::pair(key(b, column), b);
    });
  });
  return order;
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

Segmentation segment_by_geometry(const Scene& scene, const SegmentOptions& options,
                                 const Execution& execution) {
  const IndexList usable = scene.usable_tracks();
  check_count(options.n_motions.value_or(1), size_of(usable), max_motions);
  check_lifetimes(scene, usable);
  const auto classifier = [&](ClassifierTask task, const FloatMatrix& inputs, const auto&) {
    return ClassifierWeights::shipped().predict(task, inputs, execution);
  };
  Segmentation found =
      options.method == Method::geometry
          ? segment_spectrally(scene, usable, options, execution)
          : segment_with_classifier(scene, usable, options, classifier, attempts, execution);
  sort_by_size(found.labels);
  return found;
}

Indices segment_by_embedding(const Scene& scene, std::optional<Index> n_motions, const Model& model,
                             const Execution& execution) {
  const IndexList usable = scene.usable_tracks();
  check_count(n_motions.value_or(1), size_of(usable), max_ward_tracks);
  check_lifetimes(scene, usable);
  Index seen = 0;
  for (const Index track : usable) seen += scene.seen_frames(track);

  IndexList sample = usable;
  if (size_of(sample) > max_ward_tracks) Random(0).sample(sample, max_ward_tracks);
  const auto points = static_cast<double>(usable.size() * scene.frames());
  const FloatMatrix features = whiten(embed(scene, model, execution), sample,
                                      1 - (static_cast<double>(seen) / points), execution);
  const auto sampled = rows_of<FloatMatrix>(features, sample);
  const Dendrogram tree = ward(sampled, execution);
  const Indices cut =
      tree.cut(n_motions ? *n_motions : count_motions(scene, sample, tree, model, execution));

  Indices labels = Indices::Constant(scene.size(), -1);
  if (sample.size() < usable.size()) {
    labels(usable) = cut(nearest_rows(rows_of<FloatMatrix>(features, usable), sampled, execution));
  }
  labels(sample) = cut;
  sort_by_size(labels);
  return labels;
}

}  // namespace

Segmentation segment(const Tracks& tracks, const SegmentOptions& options,
                     const Execution& execution) {
  const Scene given(tracks, frames_to_embed, execution);
  const IndexList order = canonical_order(given, execution);
  auto sorted = rows_of<Matrix>(given.tracks(), order);
  std::optional<Scene> scene(std::in_place, sorted, frames_to_embed, execution);
  if (std::optional<Matrix> bridged = bridged_if_flickering(*scene)) {
    sorted = std::move(*bridged);
    scene.emplace(sorted, frames_to_embed, execution);
  }
  const Segmentation found = segment_by_geometry(*scene, options, execution);
  Segmentation as_given = found;
  as_given.labels(order) = found.labels;
  as_given.confidence(order) = found.confidence;
  return as_given;
}

Indices segment(const Tracks& tracks, std::optional<Index> n_motions, const Model& model,
                const Execution& execution) {
  const Scene given(tracks, frames_to_fit, execution);
  const IndexList order = canonical_order(given, execution);
  const auto sorted = rows_of<Matrix>(given.tracks(), order);
  Indices labels(given.size());
  labels(order) =
      segment_by_embedding(Scene(sorted, frames_to_fit, execution), n_motions, model, execution);
  return labels;
}

}  // namespace trajkit::motion
