#include "motion/geometry/labelling.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel_for.hpp"

namespace trajkit::motion {
namespace {

// A block's affinities with the largest sample take about a megabyte.
constexpr Index label_block = 256;
// A track is rejected only if that is clearly likelier than its best motion: an outlier in a group
// does less harm than a good track lost. Chosen on synthetic scenes and the `tune` halves.
constexpr float logit_to_reject = -0.5;
// Each sees over a hundred more pairs of frames.
constexpr int max_analyses = 8;
constexpr double undecided = -1;

void decide(const IndexList& tracks, const FloatMatrix& logits, Segmentation& found) {
  for (Index row = 0; row < logits.rows(); ++row) {
    Index motion = 0;
    const float best = logits.row(row).maxCoeff(&motion), top = std::max(best, 0.0F);
    if (std::isinf(best)) continue;
    float total = std::exp(-top);
    for (const float logit : logits.row(row)) total += std::exp(logit - top);
    const bool rejected = best < logit_to_reject;
    found.labels[tracks[row]] = rejected ? -1 : motion;
    found.confidence[tracks[row]] = std::exp((rejected ? 0 : best) - top) / total;
  }
}

void decide_in_blocks(const PreferenceAnalysis& analysis, const IndexList& tracks,
                      const Labeller& labeller, Segmentation& found, const Execution& execution) {
  const Index size = size_of(tracks);
  const Job job{"assigning", (size + label_block - 1) / label_block,
                static_cast<double>(size * (1000 + analysis.sample().matches.size()))};
  parallel_for(job, execution, [&](Index task, Checkpoint&) {
    const IndexList some(tracks.begin() + (task * label_block),
                         tracks.begin() + std::min(size, (task + 1) * label_block));
    decide(some, labeller(analysis.batch(some, execution)), found);
  });
}

/// Groups do not overlap, so a motion that has been given its tracks back keeps them.
void refill_empty(const std::vector<IndexList>& groups, const IndexList& sample,
                  Segmentation& found) {
  for (bool refilled = true; refilled;) {
    refilled = false;
    for (Index motion = 0; motion < size_of(groups); ++motion) {
      if ((found.labels.array() == motion).any()) continue;
      const IndexList tracks = pick(sample, groups[motion]);
      found.labels(tracks).setConstant(motion);
      found.confidence(tracks).setZero();
      refilled = true;
    }
  }
}

}  // namespace

std::vector<IndexList> Grouping::groups() const {
  std::vector<IndexList> found;
  for (const IndexList& its_pieces : members_of(motions)) {
    IndexList& group = found.emplace_back();
    for (const Index piece : its_pieces)
      group.insert(group.end(), pieces[piece].begin(), pieces[piece].end());
  }
  return found;
}

Segmentation label_tracks(const PreferenceAnalysis& analysis, const Grouping& grouping,
                          const IndexList& usable, bool keep_all,
                          const std::function<Labeller(const PreferenceAnalysis&)>& labeller_for,
                          Random& random, const Execution& execution) {
  const Scene& scene = analysis.scene();
  const IndexList& sample = analysis.sample().tracks;
  Segmentation found{Indices::Constant(scene.size(), -1),
                     Vector::Constant(scene.size(), undecided)};
  IndexList left = usable;
  const auto any_left = [&] {
    left.erase(std::remove_if(left.begin(), left.end(),
                              [&](Index track) { return found.confidence[track] != undecided; }),
               left.end());
    return !left.empty();
  };
  const Labeller labeller = labeller_for(analysis);
  decide(sample, labeller(analysis.sample()), found);
  if (usable.size() > sample.size() && any_left())
    decide_in_blocks(analysis, left, labeller, found, execution);
  for (int analyses = 1; analyses < max_analyses && any_left(); ++analyses) {
    const FramePairs pairs = pairs_that_see(scene, left);
    const PreferenceAnalysis another(scene, sample, pairs, random, execution);
    const std::size_t before = left.size();
    decide_in_blocks(another, left, labeller_for(another), found, execution);
    if (any_left() && left.size() == before) break;
  }
  found.confidence = found.confidence.cwiseMax(0);
  if (keep_all) refill_empty(grouping.groups(), sample, found);
  return found;
}

}  // namespace trajkit::motion
