#include "motion/geometry/pipeline.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>

#include "motion/geometry/consensus.hpp"
#include "motion/geometry/labelling.hpp"
#include "motion/geometry/merge.hpp"
#include "motion/geometry/outliers.hpp"
#include "motion/geometry/spectral.hpp"

namespace trajkit::motion {
namespace {

static_assert(max_sample_size + (2 * kernels::largest_sample) <= 1 << kernels::number_bits);

// These two were chosen on synthetic scenes and the `tune` halves. After n attempts, another is
// made if the least `MergeResult::uncertainty` is above this times n to the power of 1.5. Half of
// it is a little more accurate, and a fifth slower.
constexpr double max_merge_uncertainty = 0.012;
// An attempt's weight in the vote falls exponentially with its uncertainty, at this rate.
constexpr double vote_decay_rate = 3;
// An attempt at a scene that is larger than the sample is mostly spent on assigning its tracks.
constexpr Index max_large_attempts = 3;
// Fewer tracks fit a motion whatever they are.
constexpr Index min_motion_tracks = rank + 1;
// A body that is too small to show in the sample has its tracks rejected. If enough are, a second
// sample gives them priority.
constexpr Index min_priority_tracks = 15, max_priority_tracks = 200;

PreferenceAnalysis analyse_sample(const Scene& scene, IndexList tracks, IndexList priority,
                                  Random& random, const Execution& execution) {
  random.sample(priority, max_priority_tracks);
  std::sort(priority.begin(), priority.end());
  tracks.erase(std::remove_if(tracks.begin(), tracks.end(),
                              [&](Index track) {
                                return std::binary_search(priority.begin(), priority.end(), track);
                              }),
               tracks.end());
  random.sample(tracks, max_sample_size - size_of(priority));
  tracks.insert(tracks.end(), priority.begin(), priority.end());
  random.sample(tracks, max_sample_size);
  return {scene, tracks, spread_pairs(scene, tracks, random), random, execution};
}

/// Over-segments the tracks of the sample that are seen and wanted, or all if those are too few.
template <class Wanted>
std::vector<IndexList> pieces_of(const TrackBatch& sample, const Wanted& wanted,
                                 std::optional<Index> n_motions, const Execution& execution) {
  IndexList kept;
  for (Index track = 0; track < sample.matches.size(); ++track) {
    if (wanted(track) && sample.matches.row(track, kernels::pair_weight).sum() > 0)
      kept.push_back(track);
  }
  if (size_of(kept) < n_motions.value_or(1)) kept = numbers_below(sample.matches.size());
  // Short tracks need more frame pairs, and also split into more pieces over time. Half as many
  // pieces again did no better on synthetic scenes.
  const Index usual = 8 + (size_of(kept) / 40) + (2 * sample.matches.pairs() / kernels::lane_block);
  const Index count = std::max(std::min(usual, size_of(kept) / rank), 2 * n_motions.value_or(0));
  return oversegment(sample.affinities, kept, std::clamp<Index>(count, 1, size_of(kept)),
                     execution);
}

/// A few tracks of a sample may be all that shows of a small body. Merged into another motion, they
/// would attract the rest of that body too. Left out, it is rejected, and has priority in the next
/// sample.
void drop_tiny(std::vector<IndexList>& pieces, Index fewest) {
  const auto is_tiny = [](const IndexList& piece) {
    return size_of(piece) < 2 * min_motion_tracks;
  };
  if (size_of(pieces) - std::count_if(pieces.begin(), pieces.end(), is_tiny) >= fewest)
    pieces.erase(std::remove_if(pieces.begin(), pieces.end(), is_tiny), pieces.end());
}

/// Without the motions that are too small to be one, unless all are.
Grouping without_tiny(Grouping grouping) {
  const std::vector<IndexList> groups = grouping.groups();
  Grouping kept;
  IndexList motions;
  for (const IndexList& pieces : members_of(grouping.motions)) {
    if (size_of(groups[grouping.motions[pieces[0]]]) < min_motion_tracks) continue;
    motions.insert(motions.end(), pieces.size(), motions.empty() ? 0 : motions.back() + 1);
    for (const Index piece : pieces) kept.pieces.push_back(grouping.pieces[piece]);
  }
  kept.motions = IndicesView(motions.data(), size_of(motions));
  return motions.empty() ? grouping : kept;
}

struct Attempt {
  Segmentation found;
  double uncertainty;
};

/// Groups one sample, and assigns all tracks to its motions.
Attempt attempt(const Scene& scene, const IndexList& usable, const IndexList& priority,
                std::optional<Index> n_motions, const Classifier& classifier, Random& random,
                const Execution& execution) {
  const PreferenceAnalysis analysis = analyse_sample(scene, usable, priority, random, execution);
  const TrackBatch& sample = analysis.sample();
  const auto first_detector =
      std::make_shared<const OutlierDetector>(analysis, classifier, execution);
  const Eigen::VectorXf outlier_logits = first_detector->of_sample();
  std::vector<IndexList> cut = pieces_of(
      sample, [&](Index track) { return outlier_logits[track] < 0; }, n_motions, execution);
  std::vector<float> weights;
  for (const float logit : outlier_logits)
    weights.push_back(std::max(1 / (1 + std::exp(logit)), 0.01F));
  split_poor_fits(sample, cut, weights, execution);
  if (priority.empty() && usable.size() >= 2 * sample.tracks.size())
    drop_tiny(cut, n_motions.value_or(1));
  Oversegmentation pieces(sample.affinities, std::move(cut), execution);
  MergeResult merged = merge_pieces(sample, pieces, weights, n_motions, classifier, execution);
  Grouping grouping{std::move(pieces.members), std::move(merged.motions)};
  if (!n_motions) grouping = without_tiny(std::move(grouping));

  const auto labeller_for = [&](const PreferenceAnalysis& other) -> Labeller {
    const auto detector =
        &other == &analysis ? first_detector
                            : std::make_shared<const OutlierDetector>(other, classifier, execution);
    const auto assign = std::make_shared<const Assigner>(other.sample(), grouping, weights,
                                                         !n_motions, classifier, execution);
    return [&, detector, assign](const TrackBatch& batch) {
      return (*assign)(batch, &batch == &sample ? outlier_logits : detector->of(batch));
    };
  };
  return {label_tracks(analysis, grouping, usable, n_motions.has_value(), labeller_for, random,
                       execution),
          merged.uncertainty};
}

}  // namespace

Segmentation segment_with_classifier(const Scene& scene, const IndexList& usable,
                                     const SegmentOptions& options, const Classifier& classifier,
                                     Index attempts, const Execution& execution) {
  Random random(options.seed);
  IndexList priority;
  const auto next = [&] {
    return attempt(scene, usable, priority, options.n_motions, classifier, random, execution);
  };
  Attempt last = next();
  if (size_of(usable) > max_sample_size) {
    attempts = std::min(attempts, max_large_attempts);
    std::copy_if(usable.begin(), usable.end(), std::back_inserter(priority),
                 [&](Index track) { return last.found.labels[track] < 0; });
    if (size_of(priority) < min_priority_tracks) priority.clear();
    if (!priority.empty()) last = next();
  }
  std::vector<Segmentation> candidates;
  Eigen::ArrayXd uncertainties;
  for (Index made = 1;; ++made, last = next()) {
    candidates.push_back(std::move(last.found));
    uncertainties.conservativeResize(made);
    uncertainties[made - 1] = last.uncertainty;
    const double enough = max_merge_uncertainty * std::pow(static_cast<double>(made), 1.5);
    if (made == attempts || uncertainties.minCoeff() <= enough) break;
  }
  const Eigen::ArrayXd weights =
      (vote_decay_rate * (uncertainties.minCoeff() - uncertainties)).exp();
  return consensus(candidates, weights / weights.sum());
}

Segmentation segment_spectrally(const Scene& scene, const IndexList& usable,
                                const SegmentOptions& options, const Execution& execution) {
  Random random(options.seed);
  const PreferenceAnalysis analysis = analyse_sample(scene, usable, {}, random, execution);
  const TrackBatch& sample = analysis.sample();
  Oversegmentation pieces(
      sample.affinities,
      pieces_of(sample, [](Index) { return true; }, options.n_motions, execution), execution);
  const SpectralClustering spectral(pieces.affinity_sums);
  const Grouping grouping{std::move(pieces.members),
                          spectral.cluster(options.n_motions.value_or(spectral.eigengap_count()))};
  const std::vector<IndexList> groups = grouping.groups();
  const auto by_affinity = [&](const TrackBatch& batch) {
    const AffinityPooling pooling(batch.affinities, groups, execution);
    FloatMatrix logits(batch.matches.size(), groups.size());
    for (Index track = 0; track < logits.rows(); ++track) {
      for (Index motion = 0; motion < logits.cols(); ++motion)
        logits(track, motion) = pooling.sum(motion, track);
      // As log shares of the total affinity, scaled up so that no track is rejected.
      logits.row(track) =
          (logits.row(track) * (1e9F / (logits.row(track).sum() + 1e-20F))).array().log();
    }
    return logits;
  };
  return label_tracks(
      analysis, grouping, usable, options.n_motions.has_value(),
      [&](const PreferenceAnalysis&) { return by_affinity; }, random, execution);
}

}  // namespace trajkit::motion
