#include "motion/network/track_inputs.hpp"

#include <algorithm>

#include "motion/network/features.hpp"

namespace trajkit::motion {
namespace {

constexpr Index track_feature_count = set_count + 10;
// The features are relative to their medians over this many tracks. More changed nothing.
constexpr Index max_median_tracks = 63;
// Added to those medians, it roughly centres them.
constexpr float usual_feature = 10;

/// How a track moves beside another, over the frames that see both. All are logarithms of squares.
void compare(const Scene& scene, Index track, Index other, FeatureWriter& inputs) {
  const auto own = scene.pixels(track), beside = scene.pixels(other);
  const double unit = 1 / scene.scale();
  // Each holds x and y from the other track, then x and y in the scene.
  Eigen::Array4f position = Eigen::Array4f::Zero(), last_velocity = position, logs = position;
  float accelerations = 0, count = 0, first_gap = 0, first_step = 0;
  for (Index frame = 0, last = 0; frame < scene.frames(); ++frame) {
    const Eigen::RowVector2d apart = (own.row(frame) - beside.row(frame)) * unit;
    if (std::isnan(apart.sum())) continue;
    const Eigen::RowVector2d where = scene.to_units(own.row(frame));
    const Eigen::Array4f now = Eigen::Array4d(apart[0], apart[1], where[0], where[1]).cast<float>();
    Eigen::Array4f velocity = now - position;
    if (frame - last > 1) velocity /= static_cast<float>(frame - last);
    // Two photographs have no acceleration, so their one step has to tell.
    if (count == 0) first_gap = now.head<2>().square().sum();
    if (count == 1) first_step = velocity.head<2>().square().sum();
    if (++count > 2) {
      const Eigen::Array4f acceleration = (velocity - last_velocity).square().min(1.0F),
                           speed = velocity.square(), far = now.square();
      const Eigen::Array4f squares =
          Eigen::Array4f(acceleration[0], acceleration[2], speed[0], far[0]) +
          Eigen::Array4f(acceleration[1], acceleration[3], speed[1], far[1]);
      accelerations += squares[0];
      logs += fast_log2s(squares.min(Eigen::Array4f(2, 2, 1, 100)));
    }
    position = now;
    last_velocity = velocity;
    last = frame;
  }
  count = std::max(count - 2, 0.0F);
  inputs.add((logs - 1.5F) / (count + 0.1F))
      .add({fast_log2((accelerations + 1e-5F) / (count + 0.1F)), fast_log2(count + 1)})
      .add({fast_log2(first_gap + 1e-6F), fast_log2(first_step + 1e-7F)});
}

}  // namespace

TrackInputs::TrackInputs(const PreferenceAnalysis& analysis, const Execution& execution)
    : analysis_(analysis),
      execution_(execution),
      sample_features_(features_of(analysis.sample())),
      medians_(Eigen::RowVectorXf::Zero(track_feature_count)) {
  const Correspondences& matches = analysis.sample().matches;
  IndexList seen;
  for (Index track = 0; track < matches.size() && size_of(seen) < max_median_tracks; ++track) {
    if (matches.seen_share(track) > 0) seen.push_back(track);
  }
  const auto some = rows_of<FloatMatrix>(sample_features_, seen);
  for (Index i = 0; !seen.empty() && i < track_feature_count; ++i)
    medians_[i] = median(some.col(i));
}

FloatMatrix TrackInputs::features_of(const TrackBatch& batch) const {
  const IndexList& sample = analysis_.sample().tracks;
  const AffinityPooling pooling(batch.affinities, {numbers_below(batch.affinities.rows())},
                                execution_);
  FloatMatrix features(batch.matches.size(), track_feature_count);
  for (Index i = 0; i < features.rows(); ++i) {
    FeatureWriter inputs(&features(i, 0));
    inputs.add(batch.preferences.residuals().row(i))
        .add({fast_log2(pooling.max(0, i)), fast_log2(pooling.sum(0, i))});
    compare(analysis_.scene(), batch.tracks[i], sample[pooling.closest(0, i)], inputs);
  }
  return features;
}

FloatMatrix TrackInputs::of(const TrackBatch& batch) const {
  const Correspondences& matches = batch.matches;
  const FloatMatrix features =
      &batch == &analysis_.sample() ? sample_features_ : features_of(batch);
  FloatMatrix inputs(matches.size(), count);
  for (Index i = 0; i < matches.size(); ++i) {
    FeatureWriter(&inputs(i, 0))
        .add((features.row(i) - medians_) * log_scale)
        .add((medians_.array() + usual_feature) * (log_scale / 2))
        .add({matches.seen_share(i), fast_log2(batch.affinities.rows()) - 8,
              fast_log2(matches.pairs()) - 4, fast_log2(matches.mean_gap()) - 1});
  }
  return inputs;
}

}  // namespace trajkit::motion
