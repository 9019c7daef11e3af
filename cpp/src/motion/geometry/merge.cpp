#include "motion/geometry/merge.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/parallel_for.hpp"

namespace trajkit::motion {
namespace {

// These were chosen on synthetic scenes and the `tune` halves. Two groups with a logit above
// this merge at once, before the other pairs are scored, which saves most of the fits.
constexpr float immediate_merge_logit = 4;
// The last few merges score all pairs, since a better one would be lost there.
constexpr Index exhaustive_merges = 2;
// With no count, two groups stay apart below this logit, which rises with the smaller one's share
// of the tracks. Real bodies are less rigid than made ones, and it is small parts that stand out.
constexpr float min_merge_logit = -2, logit_per_share = 6;

constexpr float unscored = -std::numeric_limits<float>::infinity();

struct GroupPair {
  Index first, second;
};

class GreedyMerger {
 public:
  GreedyMerger(const TrackBatch& sample, MergeFeatures& groups, Index count,
               const Classifier& classifier, Checkpoint& checkpoint)
      : sample_(sample),
        groups_(groups),
        classifier_(classifier),
        checkpoint_(checkpoint),
        alive_(numbers_below(count)),
        logits_(Eigen::MatrixXf::Constant(count, count, unscored)),
        inputs_(1, mlp_shapes[merge_task].inputs) {}

  MergeResult run(std::optional<Index> n_motions) {
    MergeResult merged{Indices(logits_.rows())};
    const Index fewest = n_motions.value_or(1);
    while (size_of(alive_) > fewest) {
      std::optional<GroupPair> chosen = score_until(
          size_of(alive_) > fewest + exhaustive_merges ? immediate_merge_logit : -unscored);
      if (!chosen) {
        // When a merge must be made, a wrong one costs the smaller group's tracks.
        chosen = best([&](GroupPair pair) {
          return logit(pair) - (n_motions ? std::log(smaller_share(pair)) : 0);
        });
      }
      if (!chosen) break;
      const float least = min_merge_logit + (logit_per_share * smaller_share(*chosen));
      if (!n_motions && logit(*chosen) < least) break;
      merged.uncertainty += smaller_share(*chosen) * negative_log_probability(logit(*chosen));
      merge(*chosen);
    }
    score_until(-unscored);
    for_each_pair([&](GroupPair pair) {
      merged.uncertainty += smaller_share(pair) * negative_log_probability(-logit(pair));
    });
    Index motion = 0;
    for (const Index group : alive_) merged.motions(groups_.pieces(group)).setConstant(motion++);
    return merged;
  }

 private:
  static float negative_log_probability(float logit) {
    return std::max(-logit, 0.0F) + std::log1p(std::exp(-std::abs(logit)));
  }

  [[nodiscard]] float logit(GroupPair pair) const { return logits_(pair.first, pair.second); }

  [[nodiscard]] float smaller_share(GroupPair pair) const {
    return static_cast<float>(
               std::min(groups_.tracks(pair.first).size(), groups_.tracks(pair.second).size())) /
           static_cast<float>(sample_.tracks.size());
  }

  template <class Visit>
  void for_each_pair(const Visit& visit) const {
    checkpoint_.spend(size_of(alive_) * size_of(alive_));
    for (std::size_t j = 1; j < alive_.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i) visit(GroupPair{alive_[i], alive_[j]});
    }
  }

  template <class Score>
  [[nodiscard]] std::optional<GroupPair> best(const Score& score) const {
    std::optional<GroupPair> found;
    float highest = unscored;
    for_each_pair([&](GroupPair pair) {
      if (const float value = score(pair); value > highest) {
        highest = value;
        found = pair;
      }
    });
    return found;
  }

  /// Scores pairs by falling affinity, and returns the first with a logit above `enough`.
  std::optional<GroupPair> score_until(float enough) {
    const auto normalised_affinity = [&](GroupPair pair) {
      return logit(pair) == unscored ? groups_.normalised_affinity(pair.first, pair.second)
                                     : unscored;
    };
    while (const std::optional<GroupPair> next = best(normalised_affinity)) {
      checkpoint_.spend(200 * sample_.matches.pairs());
      const GroupPair pair = *next;
      groups_.compare(pair.first, pair.second, FeatureWriter(inputs_.data()));
      const auto tracks_of = [&](Index) {
        return TrackSets{pick(sample_.tracks, groups_.tracks(pair.first)),
                         pick(sample_.tracks, groups_.tracks(pair.second))};
      };
      logits_(pair.first, pair.second) = classifier_(merge_task, inputs_, tracks_of)[0];
      if (logit(pair) > enough) return pair;
    }
    return std::nullopt;
  }

  void merge(GroupPair pair) {
    groups_.merge(pair.first, pair.second);
    logits_.row(pair.first).setConstant(unscored);
    logits_.col(pair.first).setConstant(unscored);
    alive_.erase(std::find(alive_.begin(), alive_.end(), pair.second));
  }

  const TrackBatch& sample_;
  MergeFeatures& groups_;
  const Classifier& classifier_;
  Checkpoint& checkpoint_;
  IndexList alive_;
  Eigen::MatrixXf logits_;
  FloatMatrix inputs_;
};

}  // namespace

MergeResult merge_pieces(const TrackBatch& sample, const Oversegmentation& pieces,
                         const std::vector<float>& weights, std::optional<Index> n_motions,
                         const Classifier& classifier, const Execution& execution) {
  MergeFeatures groups(sample.matches, pieces, weights, execution);
  MergeResult merged;
  run_serially("merging", execution, [&](Checkpoint& checkpoint) {
    merged = GreedyMerger(sample, groups, pieces.affinity_sums.rows(), classifier, checkpoint)
                 .run(n_motions);
  });
  return merged;
}

}  // namespace trajkit::motion
