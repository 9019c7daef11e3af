#include <algorithm>
#include <limits>

#include "motion/geometry/labelling.hpp"

namespace trajkit::motion {
namespace {

using kernels::centre_rows;

// A motion with a smaller share of a track's affinity is not considered for it. That spares
// many fits, and changed no error on the `tune` halves or on synthetic scenes.
constexpr float min_affinity_share = 0.003F;
constexpr float affinity_floor = 1e-6F;
// The classifier was not trained on bodies that the sample missed, or on pure noise, so fixed
// thresholds override it there. A track is rejected if its robust residuals are 45 times the
// group's for the homographies and 11 times for the epipolar lines. A motion is rejected if its
// robust epipolar residual is a sixteenth of the scene's size. All are log2 of squares.
constexpr float homography_rejection = 11, epipolar_rejection = 7, max_rigid_residual = -8;
constexpr float rejected_logit = -6;

bool fails_both_models(const Residuals& excess) {
  return excess[kernels::robust_homography_residual] > homography_rejection &&
         excess[kernels::robust_epipolar_residual] > epipolar_rejection;
}

/// log2 of a track's squared distance from the centre of a group, over the group's variance.
float log_relative_distance(const Correspondences& matches, Index track,
                            const MotionModels& models) {
  const auto weights =
      matches.row(track, kernels::pair_weight) * models.row(kernels::support_row).min(1.0F);
  const auto apart = (matches.row(track, kernels::from_x) - models.row(centre_rows)).square() +
                     (matches.row(track, kernels::from_y) - models.row(centre_rows + 1)).square();
  return fast_log2(((weights * apart).sum() + 1e-6F) /
                   ((weights * models.row(kernels::spread_row)).sum() + 1e-6F));
}

}  // namespace

Assigner::Assigner(const TrackBatch& sample, const Grouping& grouping,
                   const std::vector<float>& weights, bool reject_nonrigid,
                   const Classifier& classifier, const Execution& execution)
    : sample_(sample.tracks),
      grouping_(grouping),
      reject_nonrigid_(reject_nonrigid),
      classifier_(classifier),
      execution_(execution) {
  const auto fit = [&](const IndexList& tracks) {
    MotionModels models(sample.matches.pairs(), execution);
    models.fit(sample.matches, tracks, weights);
    const Residuals mean = models.mean_residuals(sample.matches, tracks);
    return Fitted{tracks, std::move(models), mean};
  };
  for (const IndexList& piece : grouping.pieces) pieces_.push_back(fit(piece));
  for (const IndexList& group : grouping.groups()) motions_.push_back(fit(group));
}

std::vector<Assigner::Candidate> Assigner::candidates(const TrackBatch& batch) const {
  const AffinityPooling pooling(batch.affinities, grouping_.pieces, execution_);
  std::vector<Candidate> found, own(motions_.size());
  found.reserve(2 * batch.matches.size());
  for (Index track = 0; track < batch.matches.size(); ++track) {
    Index motion = 0;
    for (Candidate& candidate : own) candidate = {track, motion++, 0, affinity_floor, 0, 0, 0};
    float total = 0, best = 0;
    for (Index piece = 0; piece < grouping_.motions.size(); ++piece) {
      Candidate& candidate = own[grouping_.motions[piece]];
      const float sum = pooling.sum(piece, track), max = pooling.max(piece, track) + affinity_floor;
      candidate.sum += sum;
      candidate.piece = max > candidate.max ? piece : candidate.piece;
      candidate.max = std::max(candidate.max, max);
      total += sum;
      best = std::max(best, max);
    }
    for (Candidate& candidate : own) {
      candidate.share_of_sum = candidate.sum / (total + affinity_floor);
      candidate.share_of_max = candidate.max / best;
      if (total > 0 && candidate.share_of_sum > min_affinity_share) found.push_back(candidate);
    }
  }
  return found;
}

FloatMatrix Assigner::operator()(const TrackBatch& batch,
                                 const Eigen::VectorXf& outlier_logits) const {
  const Correspondences& matches = batch.matches;
  const std::vector<Candidate> rows = candidates(batch);
  FloatMatrix inputs(rows.size(), mlp_shapes[assignment_task].inputs);
  IndexList rejected;
  for (Index row = 0; row < inputs.rows(); ++row) {
    const auto [track, motion, piece, sum, max, share_of_sum, share_of_max] = rows[row];
    const Fitted &whole = motions_[motion], &part = pieces_[piece];
    const Residuals motion_excess = whole.models.residuals(matches, track) - whole.mean_residuals;
    const Residuals piece_excess = part.models.residuals(matches, track) - part.mean_residuals;
    const bool is_nonrigid =
        reject_nonrigid_ &&
        whole.mean_residuals[kernels::robust_epipolar_residual] > max_rigid_residual;
    if (is_nonrigid || (fails_both_models(motion_excess) && fails_both_models(piece_excess)))
      rejected.push_back(row);
    FeatureWriter(&inputs(row, 0))
        .add(motion_excess)
        .add(piece_excess)
        .add(whole.mean_residuals)
        .add(part.mean_residuals - whole.mean_residuals)
        .add({fast_log2(sum), fast_log2(share_of_sum), fast_log2(max), fast_log2(share_of_max)})
        .add({fast_log2(size_of(whole.tracks)), fast_log2(size_of(part.tracks))})
        .add({log_relative_distance(matches, track, part.models), outlier_logits[track],
              matches.row(track, kernels::pair_weight).sum()});
  }
  Eigen::VectorXf predicted = classifier_(assignment_task, inputs, [&](Index row) {
    return TrackSets{
        {{batch.tracks[rows[row].track]}, pick(sample_, motions_[rows[row].motion].tracks)}};
  });
  for (const Index row : rejected) predicted[row] = std::min(predicted[row], rejected_logit);
  FloatMatrix logits = FloatMatrix::Constant(matches.size(), size_of(motions_),
                                             -std::numeric_limits<float>::infinity());
  for (Index row = 0; row < inputs.rows(); ++row)
    logits(rows[row].track, rows[row].motion) = predicted[row];
  return logits;
}

}  // namespace trajkit::motion
