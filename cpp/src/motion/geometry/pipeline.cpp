#include "motion/geometry/pipeline.hpp"

#include <algorithm>

#include "motion/geometry/labelling.hpp"
#include "motion/geometry/oversegmentation.hpp"
#include "motion/geometry/spectral.hpp"

namespace trajkit::motion {

static_assert(max_sample_size + (2 * kernels::largest_sample) <= 1 << kernels::number_bits);

constexpr Index max_priority_tracks = 200;

PreferenceAnalysis analyse_sample(const Scene& scene, IndexList tracks, IndexList priority,
                                  Random& random, const Execution& execution) {
  random.sample(priority, max_priority_tracks);
  std::sort(priority.begin(), priority.end());
  tracks.erase(std::remove_if(tracks.begin(), tracks.end(),
                              [&](Index track) {
                                return std::binary_search(priority.begin(), priority.end(), track);
                              }),
               tracks.end());
  random.sample(tracks, max_sample_size - size_of(priority));
  tracks.insert(tracks.end(), priority.begin(), priority.end());
  random.sample(tracks, max_sample_size);
  return {scene, tracks, spread_pairs(scene, tracks, random), random, execution};
}

Segmentation segment_spectrally(const Scene& scene, const IndexList& usable,
                                const SegmentOptions& options, const Execution& execution) {
  Random random(options.seed);
  const PreferenceAnalysis analysis = analyse_sample(scene, usable, {}, random, execution);
  const TrackBatch& sample = analysis.sample();
  const std::vector<IndexList> pieces = oversegment(
      sample, Eigen::ArrayX<bool>::Ones(sample.matches.size()), options.n_motions, execution);
  const AffinityPooling with_pieces(sample.affinities, pieces, execution);
  Eigen::MatrixXf sums = Eigen::MatrixXf::Zero(size_of(pieces), size_of(pieces));
  for (Index i = 0; i < sums.rows(); ++i) {
    for (Index j = 0; j <= i; ++j) {
      for (const Index track : pieces[j]) sums(j, i) = sums(i, j) += with_pieces.sum(i, track);
    }
  }
  const Grouping grouping{pieces, cluster_spectrally(sums, options.n_motions)};
  const std::vector<IndexList> groups = grouping.groups();
  const auto by_affinity = [&](const TrackBatch& batch) {
    const AffinityPooling pooling(batch.affinities, groups, execution);
    FloatMatrix logits(batch.matches.size(), groups.size());
    for (Index track = 0; track < logits.rows(); ++track) {
      for (Index motion = 0; motion < logits.cols(); ++motion)
        logits(track, motion) = pooling.sum(motion, track);
      // As log shares of the total affinity, scaled up so that no track is rejected.
      logits.row(track) =
          (logits.row(track) * (1e9F / (logits.row(track).sum() + 1e-20F))).array().log();
    }
    return logits;
  };
  return label_tracks(
      analysis, grouping, usable, options.n_motions.has_value(),
      [&](const PreferenceAnalysis&) { return by_affinity; }, random, execution);
}

}  // namespace trajkit::motion
