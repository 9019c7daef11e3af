#include "trajkit/motion/embed.hpp"

#include <limits>

#include "core/memory.hpp"
#include "core/text.hpp"
#include "motion/network/attempts.hpp"
#include "motion/network/track_network.hpp"
#include "motion/ordered_scene.hpp"
#include "motion/stages.hpp"
#include "trajkit/errors.hpp"
#include "trajkit/limits.hpp"

namespace trajkit::motion {

// Far below where the network's sums overflow.
constexpr float max_feature = 1e6;
// Beside the scene's features, a track's own are scaled by this, so as not to disturb the grouping.
constexpr float track_feature_scale = 1.0F / 64;
constexpr Index embedding_count = scene_feature_count + feature_count;

FloatMatrix track_features(const Scene& scene, const Model& model, const Execution& execution) {
  auto features = allocate<FloatMatrix>(static_cast<double>(scene.size()), feature_count,
                                        "the array of features", "use fewer tracks");
  const Extractor extractor(model, scene.frames(), execution);
  for_each_block("embedding", scene.size(), scene.frames(), 1, model, execution,
                 [&](Index first, Index count) {
                   FloatMatrix inputs = extractor.allocate_inputs(count);
                   Track track;
                   for (Index i = 0; i < count; ++i) {
                     if (scene.seen_frames(first + i) < frames_to_embed) continue;
                     scene.read(scene.pixels(first + i), track);
                     // Another thread of the caller's may have hidden its points since they were
                     // counted.
                     if (const FrameRun run = run_to_embed(track); run.size() >= frames_to_embed) {
                       Extractor::write_inputs(track, run, inputs, i);
                     }
                   }
                   features.middleRows(first, count) = extractor.features(inputs);
                   for (Index i = first; i < first + count; ++i) {
                     if (scene.seen_frames(i) < frames_to_embed) {
                       features.row(i).setConstant(std::numeric_limits<float>::quiet_NaN());
                     }
                   }
                 });
  return features;
}

FloatMatrix embed(const Tracks& tracks, const Model& model, const Execution& execution) {
  const Scene scene(tracks, frames_to_embed, execution);
  if (!model.has_scene_network()) return track_features(scene, model, execution);
  auto features = allocate<FloatMatrix>(static_cast<double>(scene.size()), embedding_count,
                                        "the array of features", "use fewer tracks");
  features.rightCols(feature_count) = track_features(scene, model, execution) * track_feature_scale;
  features.leftCols(scene_feature_count).setZero();
  if (!features.col(scene_feature_count).array().isNaN().all()) {
    const OrderedScene ordered(scene, execution);
    features.leftCols(scene_feature_count) =
        ordered.as_given(scene_features(ordered.scene(), model, execution));
  }
  for (auto row : features.rowwise()) row /= row.norm();
  return features;
}

FloatMatrix estimate_bases(const Eigen::Ref<const FloatMatrix>& features, Index frames,
                           const Eigen::Ref<const Vector>& times, const Model& model,
                           const Execution& execution) {
  require(features.cols() == embedding_count || features.cols() == feature_count, "features has ",
          features.cols(), " columns; it must have ", embedding_count, ", or the last ",
          feature_count, " of them");
  require(!(features.array().abs() > max_feature).any(), "features has an entry beyond ",
          max_feature, "; those from embed have length 1");
  require(frames >= frames_to_embed && times.size() > 0 && times.allFinite(),
          "a basis needs a scene of at least 2 frames, and some finite times");
  require<TooLarge>(frames <= max_frames && times.size() <= max_frames, "a basis is for up to ",
                    max_frames, " frames, and as many times");
  auto bases =
      allocate<FloatMatrix>(static_cast<double>(features.rows()), curve_count * times.size(),
                            "the array of bases", "use fewer tracks");
  const Estimator estimator(model, frames, times, execution);
  for_each_block("estimating bases", features.rows(), times.size(), 1, model, execution,
                 [&](Index first, Index count) {
                   FloatMatrix known = features.middleRows(first, count).rightCols(feature_count);
                   for (auto row : known.rowwise()) row.normalize();
                   // The network takes no NaN, so a track with no feature goes through as zeros.
                   known = known.array().isNaN().select(0, known);
                   estimator.for_each_basis(known, [&](Index i, const Basis& basis) {
                     bases.row(first + i) = basis.reshaped<Eigen::RowMajor>().cast<float>();
                     if (features.row(first + i).hasNaN()) {
                       bases.row(first + i).setConstant(std::numeric_limits<float>::quiet_NaN());
                     }
                   });
                 });
  return bases;
}

}  // namespace trajkit::motion
