#pragma once

#include "motion/geometry/preferences.hpp"

namespace trajkit::motion {

/// Some tracks of the scene as a survey sees them.
struct Batch {
  Members tracks;
  Views views;
  Preferences preferences;
  FloatMatrix affinities;  ///< a row for each track of the sample, and a column for each of these
};

/// A sample of tracks in some frame pairs, and hypotheses drawn from it. Later stages number its
/// tracks by their place in it.
class Survey {
 public:
  Survey(const Scene& scene, const Members& sample, const FramePairs& pairs, Random& random,
         const Execution& execution)
      : Survey(scene, sample, pairs, Views(scene, sample, pairs), random, execution) {}

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const Batch& sample() const { return sample_; }

  /// For any tracks, in rising order. The cost is their number times the sample's.
  [[nodiscard]] Batch batch(const Members& tracks, const Execution& execution) const {
    Batch batch = prefer(tracks, Views(scene_, tracks, pairs_), execution);
    batch.affinities = sample_.preferences.affinities(batch.preferences, execution);
    for (Index row = 0; row < size_of(sample_.tracks); ++row) {
      // A track must not vouch for itself.
      const auto [first, last] =
          std::equal_range(tracks.begin(), tracks.end(), sample_.tracks[row]);
      if (first != last) batch.affinities(row, first - tracks.begin()) = 0;
    }
    return batch;
  }

 private:
  Survey(const Scene& scene, const Members& sample, FramePairs pairs, Views views, Random& random,
         const Execution& execution)
      : scene_(scene),
        pairs_(std::move(pairs)),
        hypotheses_(views, random, execution),
        sample_(prefer(sample, std::move(views), execution)) {
    sample_.affinities = sample_.preferences.affinities(sample_.preferences, execution);
  }

  [[nodiscard]] Batch prefer(const Members& tracks, Views views, const Execution& execution) const {
    Preferences preferences(hypotheses_, views, execution);
    return {tracks, std::move(views), std::move(preferences), {}};
  }

  const Scene& scene_;
  FramePairs pairs_;
  Hypotheses hypotheses_;
  Batch sample_;
};

}  // namespace trajkit::motion
