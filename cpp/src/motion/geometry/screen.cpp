#include "motion/geometry/screen.hpp"

#include <algorithm>

#include "motion/geometry/pull.hpp"

namespace trajkit::motion {
namespace {

constexpr Index trait_count = set_count + 8;
// More tracks for a median added nothing to the verdict.
constexpr Index most_typical = 63;

/// How a track moves beside another, over the frames that see both. All are logarithms of squares.
void compare(const Scene& scene, Index track, Index other, Inputs& inputs) {
  const auto own = scene.pixels(track), beside = scene.pixels(other);
  const double unit = 1 / scene.scale();
  // Each holds x and y from the other track, then x and y in the scene.
  Eigen::Array4f place = Eigen::Array4f::Zero(), step = place, logs = place;
  float bends = 0, count = 0;
  for (Index frame = 0, last = 0; frame < scene.frames(); ++frame) {
    const Eigen::RowVector2d apart = (own.row(frame) - beside.row(frame)) * unit;
    if (std::isnan(apart.sum())) continue;
    const Eigen::RowVector2d where = scene.to_units(own.row(frame));
    const Eigen::Array4f now = Eigen::Array4d(apart[0], apart[1], where[0], where[1]).cast<float>();
    Eigen::Array4f pace = now - place;
    if (frame - last > 1) pace /= static_cast<float>(frame - last);
    if (++count > 2) {
      const Eigen::Array4f bend = (pace - step).square().min(1.0F), speed = pace.square(),
                           far = now.square();
      const Eigen::Array4f squares = Eigen::Array4f(bend[0], bend[2], speed[0], far[0]) +
                                     Eigen::Array4f(bend[1], bend[3], speed[1], far[1]);
      bends += squares[0];
      logs += rough_logs(squares.min(Eigen::Array4f(2, 2, 1, 100)));
    }
    place = now;
    step = pace;
    last = frame;
  }
  count = std::max(count - 2, 0.0F);
  inputs.add((logs - 1.5F) / (count + 0.1F))
      .add({rough_log((bends + 1e-5F) / (count + 0.1F)), rough_log(count + 1)});
}

}  // namespace

Screen::Screen(const Survey& survey, const Advisor& advisor, const Execution& execution)
    : survey_(survey),
      advisor_(advisor),
      execution_(execution),
      sample_traits_(describe(survey.sample())),
      typical_(Eigen::RowVectorXf::Zero(trait_count)) {
  const Views& views = survey.sample().views;
  Members seen;
  for (Index track = 0; track < views.size() && size_of(seen) < most_typical; ++track) {
    if (views.row(track, kernels::pair_weight).sum() > 0) seen.push_back(track);
  }
  const auto some = rows_of<FloatMatrix>(sample_traits_, seen);
  for (Index i = 0; !seen.empty() && i < trait_count; ++i) typical_[i] = median(some.col(i));
}

FloatMatrix Screen::describe(const Batch& batch) const {
  const Members& sample = survey_.sample().tracks;
  const Pull pull(batch.affinities, {numbers_below(batch.affinities.rows())}, execution_);
  FloatMatrix traits(batch.views.size(), trait_count);
  for (Index i = 0; i < traits.rows(); ++i) {
    Inputs inputs(&traits(i, 0));
    inputs.add(batch.preferences.misfits().row(i))
        .add({rough_log(pull.most(0, i)), rough_log(pull.sum(0, i))});
    compare(survey_.scene(), batch.tracks[i], sample[pull.closest(0, i)], inputs);
  }
  return traits;
}

Eigen::VectorXf Screen::judge(const Batch& batch, const FloatMatrix& traits) const {
  const Views& views = batch.views;
  FloatMatrix inputs(views.size(), shapes[is_stray].inputs);
  for (Index i = 0; i < views.size(); ++i) {
    Inputs(&inputs(i, 0))
        .add(traits.row(i) - typical_)
        .add(typical_)
        .add({views.row(i, kernels::pair_weight).sum(), rough_log(batch.affinities.rows()),
              rough_log(views.pairs()), rough_log(views.mean_gap())});
  }
  return advisor_.answer(is_stray, inputs,
                         [&](Index row) { return Subject{{{batch.tracks[row]}, {}}}; });
}

}  // namespace trajkit::motion
