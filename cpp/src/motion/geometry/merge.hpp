#pragma once

#include <optional>
#include <vector>

#include "motion/geometry/classifier.hpp"
#include "motion/geometry/motion_models.hpp"
#include "motion/geometry/oversegmentation.hpp"

namespace trajkit::motion {

/// The groups during agglomerative merging, and the features that the merge classifier gets for any
/// two of them. A group keeps the number of one of its pieces.
class MergeFeatures {
 public:
  /// `weights` has one for each track, for fitting.
  MergeFeatures(const Correspondences& matches, const Oversegmentation& pieces,
                const std::vector<float>& weights, const Execution& execution);

  [[nodiscard]] const IndexList& tracks(Index group) const { return groups_[group].tracks; }
  [[nodiscard]] const IndexList& pieces(Index group) const { return groups_[group].pieces; }

  /// The affinity between two groups, over the product of their totals.
  [[nodiscard]] float normalised_affinity(Index i, Index j) const {
    return affinity_sums_(i, j) * groups_[i].inverse_total * groups_[j].inverse_total;
  }

  /// The features for `merge_task`.
  void compare(Index one, Index other, FeatureWriter inputs);

  void merge(Index kept, Index absorbed);

 private:
  /// The features compare two groups in the spectral embeddings of 2 to this many dimensions.
  static constexpr Index spectral_cuts = 6;

  template <Index Size>
  using Row = Eigen::Array<float, 1, Size, Eigen::RowMajor | Eigen::DontAlign>;

  struct Group {
    IndexList pieces, tracks;
    /// Its first few tracks, which represent it in every fit. So a large group cannot outweigh a
    /// small one in a joint fit, and the cost does not grow with the scene.
    IndexList fitting_tracks;
    MotionModels models;
    Row<spectral_cuts> embedding = Row<spectral_cuts>::Zero();
    Residuals residuals = Residuals::Zero();
    Row<10> features = Row<10>::Zero();
    float external = 0;       ///< its affinity with all other groups
    float inverse_total = 0;  ///< 1 / (external + internal affinity)
  };

  void update_features(Index number);
  void compare_fits(const Group& a, const Group& b, FeatureWriter& inputs);
  void compare_paths(const Group& a, const Group& b, FeatureWriter& inputs) const;
  void compare_affinities(Index i, Index j, FeatureWriter& inputs) const;

  const Correspondences& matches_;
  const std::vector<float>& weights_;
  Eigen::MatrixXf affinity_sums_, affinity_maxima_;
  std::vector<Group> groups_;
  MotionModels joint_;
  IndexList both_;  // the tracks that it is fitted to
  Residuals noise_;
  Row<spectral_cuts + 3> scene_;
};

struct MergeResult {
  Indices motions;  ///< of each piece, from 0
  /// The weighted negative log-likelihood of the result: the sum of -w log p over the merges made
  /// and -w log(1 - p) over the pairs left apart, where p is the predicted probability of a merge
  /// and w the smaller group's share of the tracks.
  double uncertainty = 0;
};

/// Merges the two groups that are likeliest to be one motion, until that many are left or, with no
/// count, until no two are likely to be. `weights` has one for each track, for fitting.
MergeResult merge_pieces(const TrackBatch& sample, const Oversegmentation& pieces,
                         const std::vector<float>& weights, std::optional<Index> n_motions,
                         const Classifier& classifier, const Execution& execution);

}  // namespace trajkit::motion
