#include "motion/geometry/assign.hpp"

#include <algorithm>
#include <limits>

#include "motion/geometry/pull.hpp"

namespace trajkit::motion {
namespace {

using kernels::centre_rows;

// A motion with a smaller share of a track's affinity is not considered for it. That spares
// many fits, and changed no error on the `tune` halves or on synthetic scenes.
constexpr float least_share = 0.003F;
constexpr float least_affinity = 1e-6F;
// The judge has not met a body that the sample missed, or a scene of nothing but noise, and is
// overruled there. A track is rejected if it is usually 45 times further than others from the
// homographies and 11 times from the epipolar lines, and a motion if its tracks are usually a
// sixteenth of the scene's size from those lines. These are the logarithms of the squares.
constexpr float far_off_homography = 11, far_off_lines = 7, never_rigid = -8;
constexpr float overruled = -6;

bool is_far(const Misfit& beyond_usual) {
  return beyond_usual[kernels::usually_off_homography] > far_off_homography &&
         beyond_usual[kernels::usually_off_fundamental] > far_off_lines;
}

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
                   bool may_dissolve, const Advisor& advisor, const Execution& execution)
    : sample_(sample.tracks),
      grouping_(grouping),
      may_dissolve_(may_dissolve),
      advisor_(advisor),
      execution_(execution) {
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
  found.reserve(2 * batch.views.size());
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
  Members hopeless;
  for (Index row = 0; row < inputs.rows(); ++row) {
    const auto [track, motion, piece, sum, most, share_of_sum, share_of_most] = rows[row];
    const Fitted &whole = motions_[motion], &part = pieces_[piece];
    const Misfit off_whole = whole.models.misfit(views, track) - whole.usual;
    const Misfit off_part = part.models.misfit(views, track) - part.usual;
    const bool dissolved =
        may_dissolve_ && whole.usual[kernels::usually_off_fundamental] > never_rigid;
    if (dissolved || (is_far(off_whole) && is_far(off_part))) hopeless.push_back(row);
    Inputs(&inputs(row, 0))
        .add(off_whole)
        .add(off_part)
        .add(whole.usual)
        .add(part.usual - whole.usual)
        .add({rough_log(sum), rough_log(share_of_sum), rough_log(most), rough_log(share_of_most)})
        .add({rough_log(size_of(whole.tracks)), rough_log(size_of(part.tracks))})
        .add({remoteness(views, track, part.models), strays[track],
              views.row(track, kernels::pair_weight).sum()});
  }
  Eigen::VectorXf answers = advisor_.answer(belongs_to, inputs, [&](Index row) {
    return Subject{
        {{batch.tracks[rows[row].track]}, pick(sample_, motions_[rows[row].motion].tracks)}};
  });
  for (const Index row : hopeless) answers[row] = std::min(answers[row], overruled);
  FloatMatrix logits = FloatMatrix::Constant(views.size(), static_cast<Index>(motions_.size()),
                                             -std::numeric_limits<float>::infinity());
  for (Index row = 0; row < inputs.rows(); ++row)
    logits(rows[row].track, rows[row].motion) = answers[row];
  return logits;
}

}  // namespace trajkit::motion
