#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "motion/geometry/correspondences.hpp"

namespace trajkit::motion {

/// The kind of each set of hypotheses, and how many tracks each one is fitted to. A little more
/// than a minimal sample gave purer pieces. More sets than these gave no better ones.
struct HypothesisSet {
  kernels::Geometry geometry;
  Index sample;
};

inline constexpr std::array<HypothesisSet, 4> hypothesis_sets{
    {{kernels::Geometry::affine, 3},
     {kernels::Geometry::affine, 4},
     {kernels::Geometry::homography, 6},
     {kernels::Geometry::fundamental, 10}}};
inline constexpr Index set_count = hypothesis_sets.size();

/// For each frame pair, maps that were fitted to a few tracks: some close together, some far apart.
class Hypotheses {
 public:
  Hypotheses(const Correspondences& matches, Random& random, const Execution& execution);

  [[nodiscard]] const float* set(Index number) const { return &values_[number * set_floats_]; }

 private:
  Index set_floats_;
  Aligned<float> values_;
};

/// Which hypotheses fit each track best, after Xu, Cheong and Li (2018).
class Preferences {
 public:
  Preferences(const Hypotheses& hypotheses, const Correspondences& matches,
              const Execution& execution);

  /// For each track and set, the logarithm of a squared distance from its preferred hypotheses.
  [[nodiscard]] const FloatMatrix& residuals() const { return residuals_; }

  /// A row for each of these tracks and a column for each of the others, with zeros after them. It
  /// is from 0 to 1, and 0 between a track and itself if the others are these very tracks.
  [[nodiscard]] FloatMatrix affinities(const Preferences& others, const Execution& execution) const;

 private:
  void number_rows(const Correspondences& matches);

  Index size_, words_;
  /// The numbers of rows in a table: for each track those of its hypotheses, then those of the
  /// pairs that see it. Both are filled up with 0, the number of an empty row.
  Aligned<std::int32_t> rows_;
  IndexList starts_;  // in `rows_`, two for each track and the end
  /// For each pair, a row for each hypothesis and one for being seen, with a column for each track.
  Aligned<kernels::Word> table_;
  FloatMatrix residuals_;
};

/// The sum and the maximum of each track's affinities with each of some sets of the sample.
class AffinityPooling {
 public:
  /// `affinities` has a row for each track of the sample, and a column for each of the others.
  AffinityPooling(const FloatMatrix& affinities, const std::vector<IndexList>& sets,
                  const Execution& execution);

  [[nodiscard]] float sum(Index set, Index track) const { return sum_(set, track); }
  [[nodiscard]] float max(Index set, Index track) const { return max_(set, track); }

  /// The member of the set with which the track has most affinity.
  [[nodiscard]] Index closest(Index set, Index track) const;

  /// The set that holds the track's closest member.
  [[nodiscard]] Index closest_set(Index track) const {
    Index set = 0;
    max_.col(track).maxCoeff(&set);
    return set;
  }

 private:
  FloatMatrix sum_, max_;
};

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
