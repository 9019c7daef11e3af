#include "motion/network/ward.hpp"

#include <Eigen/Cholesky>

#include "motion/dendrogram.hpp"
#include "motion/network/attempts.hpp"
#include "motion/random.hpp"
#include "motion/stages.hpp"

namespace trajkit::motion {
namespace {

// λ keeps the narrowest directions, which are noise, from growing as wide as the others. There is
// more noise with few tracks and with gaps. Chosen on synthetic scenes and the `tune` halves.
constexpr double base_shrinkage = 0.001, shrinkage_for_one_track = 0.2, shrinkage_for_gaps = 0.03;

/// The first half of the tracks' own features, times (C + λ trace(C) I)^(-1/2) for the covariance C
/// of the sample. A turning motion spreads them widely in two directions, and Ward's method would
/// rather cut that in half than heed a narrow gap to another motion.
FloatMatrix whitened_features(const Scene& scene, const IndexList& sample, const Model& model,
                              const Execution& execution) {
  FloatMatrix features = track_features(scene, model, execution).leftCols(scene_feature_count);
  Matrix rows = rows_of<FloatMatrix>(features, sample).cast<double>();
  rows.rowwise() -= rows.colwise().mean().eval();
  double unseen = 0;
  for (const Index track : sample)
    unseen +=
        1 - (static_cast<double>(scene.seen_frames(track)) / static_cast<double>(scene.frames()));
  const double shrinkage =
      base_shrinkage + ((shrinkage_for_one_track + (shrinkage_for_gaps * unseen)) /
                        static_cast<double>(rows.rows()));
  Matrix covariance = rows.transpose() * rows;
  covariance.diagonal().array() += (shrinkage * covariance.trace()) + 1e-12;
  // Any square root gives the same distances.
  const Matrix identity = Matrix::Identity(rows.cols(), rows.cols());
  return features * covariance.llt().matrixU().solve(identity).cast<float>();
}

Dendrogram ward(const FloatMatrix& points, const Execution& execution) {
  FloatMatrix costs = Dendrogram::allocate_costs(points.rows());
  for (Index i = 0; i < points.rows(); ++i) {
    for (Index j = 0; j < i; ++j)
      costs(i, j) = costs(j, i) =
          (points.row(i) - points.row(j)).head<scene_feature_count>().squaredNorm();
  }
  return {std::move(costs), FloatRow::Ones(points.rows()), Linkage::ward, execution};
}

}  // namespace

Indices group_by_features(const Scene& scene, const IndexList& usable, Index n_motions,
                          const Model& model, const Execution& execution) {
  IndexList sample = usable;
  Random(0).sample(sample, max_ward_tracks);
  const FloatMatrix features = model.has_scene_network()
                                   ? scene_features(scene, model, execution)
                                   : whitened_features(scene, sample, model, execution);
  Indices labels = Indices::Constant(scene.size(), -1);
  const Indices cut = ward(rows_of<FloatMatrix>(features, sample), execution).cut(n_motions);
  for (Index i = 0; i < cut.size(); ++i) labels[sample[i]] = cut[i];
  FloatMatrix means(n_motions, scene_feature_count);
  Index motion = 0;
  for (const IndexList& group : members_of(labels))
    means.row(motion++) = rows_of<FloatMatrix>(features, group).colwise().mean();
  parallel_each(
      "assigning", size_of(usable), 10 * static_cast<double>(n_motions), execution,
      [&](Index i, Checkpoint&) {
        const Index track = usable[i];
        if (labels[track] >= 0) return;
        (means.rowwise() - features.row(track)).rowwise().squaredNorm().minCoeff(&labels[track]);
      });
  return labels;
}

}  // namespace trajkit::motion
