#pragma once

#include "motion/geometry/preferences.hpp"

namespace trajkit::motion {

/// Some tracks of the scene, with their preferences among the hypotheses of an analysis.
struct TrackBatch {
  IndexList tracks;
  Correspondences matches;
  Preferences preferences;
  FloatMatrix affinities;  ///< a row for each track of the sample, and a column for each of these
};

/// Preference analysis, as in multi-model fitting: model hypotheses are fitted to a sample of
/// tracks in some frame pairs, and two tracks have affinity if the same hypotheses fit them best.
/// Later stages number the sample's tracks by their position in it.
class PreferenceAnalysis {
 public:
  PreferenceAnalysis(const Scene& scene, const IndexList& sample, const FramePairs& pairs,
                     Random& random, const Execution& execution)
      : PreferenceAnalysis(scene, sample, pairs, Correspondences(scene, sample, pairs), random,
                           execution) {}

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const TrackBatch& sample() const { return sample_; }

  /// For any tracks, in rising order. The cost is their number times the sample's.
  [[nodiscard]] TrackBatch batch(const IndexList& tracks, const Execution& execution) const {
    TrackBatch batch = prefer(tracks, Correspondences(scene_, tracks, pairs_), execution);
    batch.affinities = sample_.preferences.affinities(batch.preferences, execution);
    for (Index row = 0; row < size_of(sample_.tracks); ++row) {
      // A track's affinity with itself does not count.
      const auto [first, last] =
          std::equal_range(tracks.begin(), tracks.end(), sample_.tracks[row]);
      if (first != last) batch.affinities(row, first - tracks.begin()) = 0;
    }
    return batch;
  }

 private:
  PreferenceAnalysis(const Scene& scene, const IndexList& sample, FramePairs pairs,
                     Correspondences matches, Random& random, const Execution& execution)
      : scene_(scene),
        pairs_(std::move(pairs)),
        hypotheses_(matches, random, execution),
        sample_(prefer(sample, std::move(matches), execution)) {
    sample_.affinities = sample_.preferences.affinities(sample_.preferences, execution);
  }

  [[nodiscard]] TrackBatch prefer(const IndexList& tracks, Correspondences matches,
                                  const Execution& execution) const {
    Preferences preferences(hypotheses_, matches, execution);
    return {tracks, std::move(matches), std::move(preferences), {}};
  }

  const Scene& scene_;
  FramePairs pairs_;
  Hypotheses hypotheses_;
  TrackBatch sample_;
};

}  // namespace trajkit::motion
