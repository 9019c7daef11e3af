#include "motion/geometry/group.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>

#include "motion/geometry/assign.hpp"
#include "motion/geometry/merge.hpp"
#include "motion/geometry/pull.hpp"
#include "motion/geometry/screen.hpp"
#include "motion/geometry/spectral.hpp"

namespace trajkit::motion {
namespace {

static_assert(most_surveyed + (2 * kernels::largest_sample) <= 1 << kernels::number_bits);

// About one scene in ten of the `tune` halves has more doubt, and nearly all that go wrong do.
constexpr double bearable_doubt = 0.15;
// Fewer tracks fit a motion whatever they are.
constexpr Index least_motion = rank + 1;
// A body that is too small to show in the sample has its tracks rejected. If there are enough for a
// motion to be sure of, a second sample favours some of them.
constexpr Index least_favoured = 15, most_favoured = 200;

Survey survey_sample(const Scene& scene, Members tracks, Members favoured, Random& random,
                     const Execution& execution) {
  random.sample(favoured, most_favoured);
  std::sort(favoured.begin(), favoured.end());
  tracks.erase(std::remove_if(tracks.begin(), tracks.end(),
                              [&](Index track) {
                                return std::binary_search(favoured.begin(), favoured.end(), track);
                              }),
               tracks.end());
  random.sample(tracks, most_surveyed - size_of(favoured));
  tracks.insert(tracks.end(), favoured.begin(), favoured.end());
  random.sample(tracks, most_surveyed);
  return {scene, tracks, spread_pairs(scene, tracks, random), random, execution};
}

/// Cuts up the tracks of the sample that are seen and wanted, or all if those are too few.
template <class Wanted>
std::vector<Members> pieces_of(const Batch& sample, const Wanted& wanted,
                               std::optional<Index> n_motions, const Execution& execution) {
  Members kept;
  for (Index track = 0; track < sample.views.size(); ++track) {
    if (wanted(track) && sample.views.row(track, kernels::pair_weight).sum() > 0)
      kept.push_back(track);
  }
  if (size_of(kept) < n_motions.value_or(1)) kept = numbers_below(sample.views.size());
  // Tracks that are short, and so need more pairs, also fall apart in time. Half as many pieces
  // again did no better on synthetic scenes.
  const Index usual = 8 + (size_of(kept) / 40) + (2 * sample.views.pairs() / kernels::lane_block);
  const Index count = std::max(std::min(usual, size_of(kept) / rank), 2 * n_motions.value_or(0));
  return cut_into_pieces(sample.affinities, kept, std::clamp<Index>(count, 1, size_of(kept)),
                         execution);
}

/// A few tracks of a sample may be all that shows of a small body. Merged into another motion, they
/// would draw the rest of that body in too. Left out, it is rejected, and favoured in the next.
void drop_tiny(std::vector<Members>& pieces, Index fewest) {
  const auto is_tiny = [](const Members& piece) { return size_of(piece) < 2 * least_motion; };
  if (static_cast<Index>(pieces.size()) - std::count_if(pieces.begin(), pieces.end(), is_tiny) >=
      fewest)
    pieces.erase(std::remove_if(pieces.begin(), pieces.end(), is_tiny), pieces.end());
}

/// Without the motions that are too small to be one, unless all are.
Grouping without_tiny(Grouping grouping) {
  const std::vector<Members> groups = grouping.groups();
  Grouping kept;
  Members motions;
  for (const Members& pieces : members_of(grouping.motions)) {
    if (size_of(groups[grouping.motions[pieces[0]]]) < least_motion) continue;
    motions.insert(motions.end(), pieces.size(), motions.empty() ? 0 : motions.back() + 1);
    for (const Index piece : pieces) kept.pieces.push_back(grouping.pieces[piece]);
  }
  kept.motions = IndicesView(motions.data(), size_of(motions));
  return motions.empty() ? grouping : kept;
}

/// One sample, grouped.
struct Attempt {
  Attempt(const Scene& scene, const Members& usable, const Members& favoured,
          std::optional<Index> n_motions, const Advisor& advisor, Random& random,
          const Execution& execution)
      : survey(survey_sample(scene, usable, favoured, random, execution)),
        screen(std::make_shared<const Screen>(survey, advisor, execution)),
        strays(screen->of_sample()) {
    const Batch& sample = survey.sample();
    std::vector<Members> cut =
        pieces_of(sample, [&](Index track) { return strays[track] < 0; }, n_motions, execution);
    for (const float logit : strays) weights.push_back(std::max(1 / (1 + std::exp(logit)), 0.01F));
    split_misfits(sample, cut, weights, execution);
    if (favoured.empty() && usable.size() >= 2 * sample.tracks.size())
      drop_tiny(cut, n_motions.value_or(1));
    Pieces pieces(sample.affinities, std::move(cut), execution);
    Merged merged = merge_pieces(sample, pieces, weights, n_motions, advisor, execution);
    doubt = merged.doubt;
    grouping = {std::move(pieces.members), std::move(merged.motions)};
    if (!n_motions) grouping = without_tiny(std::move(grouping));
  }

  Survey survey;
  std::shared_ptr<const Screen> screen;
  Eigen::VectorXf strays;
  std::vector<float> weights;
  Grouping grouping;
  double doubt = 0;
};

Segmentation group_once(const Scene& scene, const Members& usable, const Members& favoured,
                        std::optional<Index> n_motions, const Advisor& advisor, int attempts,
                        Random& random, const Execution& execution) {
  std::unique_ptr<const Attempt> best;
  for (int made = 0; !best || (made < attempts && best->doubt > bearable_doubt); ++made) {
    auto next = std::make_unique<const Attempt>(scene, usable, favoured, n_motions, advisor, random,
                                                execution);
    if (!best || next->doubt < best->doubt) best = std::move(next);
  }
  const auto labeller_for = [&](const Survey& survey) -> Labeller {
    const auto screen = &survey == &best->survey
                            ? best->screen
                            : std::make_shared<const Screen>(survey, advisor, execution);
    const auto assign = std::make_shared<const Assigner>(
        survey.sample(), best->grouping, best->weights, !n_motions, advisor, execution);
    return [screen, assign, &best](const Batch& batch) {
      return (*assign)(batch, &batch == &best->survey.sample() ? best->strays : screen->of(batch));
    };
  };
  return label_tracks(best->survey, best->grouping, usable, n_motions.has_value(), labeller_for,
                      random, execution);
}

}  // namespace

Segmentation group_with_advice(const Scene& scene, const Members& usable,
                               const SegmentOptions& options, const Advisor& advisor, int attempts,
                               const Execution& execution) {
  Random random(options.seed);
  Segmentation found =
      group_once(scene, usable, {}, options.n_motions, advisor, attempts, random, execution);
  if (size_of(usable) <= most_surveyed) return found;
  Members rejected;
  std::copy_if(usable.begin(), usable.end(), std::back_inserter(rejected),
               [&](Index track) { return found.labels[track] < 0; });
  if (size_of(rejected) < least_favoured) return found;
  return group_once(scene, usable, rejected, options.n_motions, advisor, attempts, random,
                    execution);
}

Segmentation group_spectrally(const Scene& scene, const Members& usable,
                              const SegmentOptions& options, const Execution& execution) {
  Random random(options.seed);
  const Survey survey = survey_sample(scene, usable, {}, random, execution);
  const Batch& sample = survey.sample();
  Pieces pieces(
      sample.affinities,
      pieces_of(sample, [](Index) { return true; }, options.n_motions, execution), execution);
  const Spectrum spectrum(pieces.links);
  const Grouping grouping{std::move(pieces.members),
                          spectrum.group(options.n_motions.value_or(spectrum.likely_count()))};
  const std::vector<Members> groups = grouping.groups();
  const auto by_affinity = [&](const Batch& batch) {
    const Pull pull(batch.affinities, groups, execution);
    FloatMatrix logits(batch.views.size(), groups.size());
    for (Index track = 0; track < logits.rows(); ++track) {
      for (Index motion = 0; motion < logits.cols(); ++motion)
        logits(track, motion) = pull.sum(motion, track);
      // As shares, which leave none for a stray.
      logits.row(track) =
          (logits.row(track) * (1e9F / (logits.row(track).sum() + 1e-20F))).array().log();
    }
    return logits;
  };
  return label_tracks(
      survey, grouping, usable, options.n_motions.has_value(),
      [&](const Survey&) { return by_affinity; }, random, execution);
}

}  // namespace trajkit::motion
