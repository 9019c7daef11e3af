#include "motion/geometry/assign.hpp"

#include <limits>

#include "motion/geometry/pull.hpp"

namespace trajkit::motion {

Assigner::Assigner(const Batch& sample, const Grouping& grouping, const std::vector<float>& weights, const Advisor& advisor, const Execution& execution)
    : sample_(sample.tracks), grouping_(grouping), advisor_(advisor), execution_(execution) {
  const Views& views = sample.views;
  const auto fit = [&](const Members& tracks) {
    Models models(views.pairs(), execution);
    models.fit(views, tracks, weights);
    const Misfit usual = models.mean_misfit(views, tracks);
    return Fitted{tracks, std::move(models), usual};
  };
  for (const Members& piece : grouping.pieces) pieces_.push_back(fit(piece));
  for (const Members& group : grouping.groups()) motions_.push_back(fit(group));
}

FloatMatrix Assigner::operator()(const Batch& batch, const Eigen::VectorXf& strays) const {
  const Views& views = batch.views;
  const Members& tracks = batch.tracks;
  const Pull pull(batch.affinities, grouping_.pieces, execution_);
  const auto count = static_cast<Index>(motions_.size());
  FloatMatrix inputs(views.size() * count, shapes[belongs_to].inputs);
  Eigen::ArrayXf sum(count), most(count), evidence = Eigen::ArrayXf::Zero(views.size());
  Indices nearest(count);
  for (Index track = 0; track < views.size(); ++track) {
    sum.setConstant(1e-6F);
    most.setConstant(-1);
    for (Index piece = 0; piece < grouping_.motions.size(); ++piece) {
      const Index motion = grouping_.motions[piece];
      sum[motion] += pull.sum(piece, track);
      if (pull.most(piece, track) <= most[motion]) continue;
      most[motion] = pull.most(piece, track);
      nearest[motion] = piece;
    }
    most += 1e-6F;
    const float total = sum.sum(), best = most.maxCoeff();
    const auto weights = views.row(track, kernels::pair_weight);
    for (Index motion = 0; motion < count; ++motion) {
      const Fitted &whole = motions_[motion], &part = pieces_[nearest[motion]];
      const Misfit off_whole = whole.models.misfit(views, track);
      evidence[track] += off_whole[kernels::evidence] + pull.sum(nearest[motion], track);
      const auto row = [&](Index number) { return part.models.row(number); };
      const auto share = weights * row(kernels::support_row).min(1.0F);
      const float apart = (share * ((views.row(track, kernels::from_x) - row(kernels::centre_rows)).square() +
                                    (views.row(track, kernels::from_y) - row(kernels::centre_rows + 1)).square())).sum();
      const float spread = (share * row(kernels::spread_row)).sum();
      Inputs(&inputs((track * count) + motion, 0))
          .add(off_whole - whole.usual)
          .add(part.models.misfit(views, track) - part.usual)
          .add(whole.usual)
          .add(part.usual - whole.usual)
          .add({rough_log(sum[motion]), rough_log(sum[motion] / total), rough_log(most[motion]),
                rough_log(most[motion] / best), rough_log(size_of(whole.tracks)),
                rough_log(size_of(part.tracks)), rough_log((apart + 1e-6F) / (spread + 1e-6F)),
                strays[track], weights.sum()});
    }
  }
  const auto subject = [&](Index row) {
    return Subject{{{tracks[row / count]}, pick(sample_, motions_[row % count].tracks)}};
  };
  FloatMatrix logits = advisor_.answer(belongs_to, inputs, subject).reshaped<Eigen::RowMajor>(views.size(), count);
  for (Index track = 0; track < views.size(); ++track) {
    if (evidence[track] == 0) logits.row(track).setConstant(std::numeric_limits<float>::quiet_NaN());
  }
  return logits;
}

}  // namespace trajkit::motion
