#include "motion/geometry/assign.hpp"

#include <algorithm>
#include <limits>

#include "motion/geometry/pull.hpp"

namespace trajkit::motion {
namespace {

using kernels::centre_rows;

// A motion with a smaller share of a track's affinity is not considered for it. That spares half
// the work, and changed no error on the `tune` halves or on synthetic scenes.
constexpr float least_share = 0.003F;
constexpr float least_affinity = 1e-6F;

/// The logarithm of a track's squared distance from the centre of a group, over the group's spread.
float remoteness(const Views& views, Index track, const Models& models) {
  const auto weights =
      views.row(track, kernels::pair_weight) * models.row(kernels::support_row).min(1.0F);
  const auto apart = (views.row(track, kernels::from_x) - models.row(centre_rows)).square() +
                     (views.row(track, kernels::from_y) - models.row(centre_rows + 1)).square();
  return rough_log(((weights * apart).sum() + 1e-6F) /
                   ((weights * models.row(kernels::spread_row)).sum() + 1e-6F));
}

}  // namespace

Assigner::Assigner(const Batch& sample, const Grouping& grouping, const std::vector<float>& weights,
                   const Advisor& advisor, const Execution& execution)
    : sample_(sample.tracks), grouping_(grouping), advisor_(advisor), execution_(execution) {
  const auto fit = [&](const Members& tracks) {
    Models models(sample.views.pairs(), execution);
    models.fit(sample.views, tracks, weights);
    const Misfit usual = models.mean_misfit(sample.views, tracks);
    return Fitted{tracks, std::move(models), usual};
  };
  for (const Members& piece : grouping.pieces) pieces_.push_back(fit(piece));
  for (const Members& group : grouping.groups()) motions_.push_back(fit(group));
}

std::vector<Assigner::Candidate> Assigner::candidates(const Batch& batch) const {
  const Pull pull(batch.affinities, grouping_.pieces, execution_);
  std::vector<Candidate> found, own(motions_.size());
  for (Index track = 0; track < batch.views.size(); ++track) {
    Index motion = 0;
    for (Candidate& candidate : own) candidate = {track, motion++, 0, least_affinity, 0, 0, 0};
    float total = 0, best = 0;
    for (Index piece = 0; piece < grouping_.motions.size(); ++piece) {
      Candidate& candidate = own[grouping_.motions[piece]];
      const float sum = pull.sum(piece, track), most = pull.most(piece, track) + least_affinity;
      candidate.sum += sum;
      candidate.piece = most > candidate.most ? piece : candidate.piece;
      candidate.most = std::max(candidate.most, most);
      total += sum;
      best = std::max(best, most);
    }
    for (Candidate& candidate : own) {
      candidate.share_of_sum = candidate.sum / (total + least_affinity);
      candidate.share_of_most = candidate.most / best;
      if (total > 0 && candidate.share_of_sum > least_share) found.push_back(candidate);
    }
  }
  return found;
}

FloatMatrix Assigner::operator()(const Batch& batch, const Eigen::VectorXf& strays) const {
  const Views& views = batch.views;
  const std::vector<Candidate> rows = candidates(batch);
  FloatMatrix inputs(rows.size(), shapes[belongs_to].inputs);
  for (Index row = 0; row < inputs.rows(); ++row) {
    const auto [track, motion, piece, sum, most, share_of_sum, share_of_most] = rows[row];
    const Fitted &whole = motions_[motion], &part = pieces_[piece];
    Inputs(&inputs(row, 0))
        .add(whole.models.misfit(views, track) - whole.usual)
        .add(part.models.misfit(views, track) - part.usual)
        .add(whole.usual)
        .add(part.usual - whole.usual)
        .add({rough_log(sum), rough_log(share_of_sum), rough_log(most), rough_log(share_of_most)})
        .add({rough_log(size_of(whole.tracks)), rough_log(size_of(part.tracks))})
        .add({remoteness(views, track, part.models), strays[track],
              views.row(track, kernels::pair_weight).sum()});
  }
  const Eigen::VectorXf answers = advisor_.answer(belongs_to, inputs, [&](Index row) {
    return Subject{
        {{batch.tracks[rows[row].track]}, pick(sample_, motions_[rows[row].motion].tracks)}};
  });
  FloatMatrix logits = FloatMatrix::Constant(views.size(), static_cast<Index>(motions_.size()),
                                             -std::numeric_limits<float>::infinity());
  for (Index row = 0; row < inputs.rows(); ++row)
    logits(rows[row].track, rows[row].motion) = answers[row];
  return logits;
}

}  // namespace trajkit::motion
