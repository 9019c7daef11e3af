#include "motion/geometry/merge.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/parallel_for.hpp"
#include "motion/geometry/groups.hpp"

namespace trajkit::motion {
namespace {

// These three were chosen on synthetic scenes and the `tune` halves. Two groups with a logit above
// this merge at once, before the other pairs are judged, which saves most of the fits.
constexpr float sure = 4;
// But not in the last few merges, where a better one would be lost.
constexpr Index careful_merges = 2;
// With no count, two groups stay apart below this logit. Real bodies are less rigid than made ones.
constexpr float least_logit = -1;

constexpr float unjudged = -std::numeric_limits<float>::infinity();

struct Two {
  Index first, second;
};

class Merging {
 public:
  Merging(const Batch& sample, Groups& groups, Index count, const Advisor& advisor,
          Checkpoint& checkpoint)
      : sample_(sample),
        groups_(groups),
        advisor_(advisor),
        checkpoint_(checkpoint),
        alive_(numbers_below(count)),
        logits_(Eigen::MatrixXf::Constant(count, count, unjudged)),
        inputs_(1, shapes[are_one].inputs) {}

  Merged run(std::optional<Index> n_motions) {
    Merged merged{Indices(logits_.rows())};
    const Index fewest = n_motions.value_or(1);
    while (size_of(alive_) > fewest) {
      std::optional<Two> chosen =
          judge_until(size_of(alive_) > fewest + careful_merges ? sure : -unjudged);
      if (!chosen) {
        // When a merge must be made, a wrong one costs the smaller group's tracks.
        chosen =
            best([&](Two two) { return logit(two) - (n_motions ? std::log(at_stake(two)) : 0); });
      }
      if (!chosen || (!n_motions && logit(*chosen) < least_logit)) break;
      merged.doubt += at_stake(*chosen) * surprise(logit(*chosen));
      merge(*chosen);
    }
    judge_until(-unjudged);
    for_each_two([&](Two two) { merged.doubt += at_stake(two) * surprise(-logit(two)); });
    Index motion = 0;
    for (const Index group : alive_) merged.motions(groups_.pieces(group)).setConstant(motion++);
    return merged;
  }

 private:
  static float surprise(float logit) {
    return std::max(-logit, 0.0F) + std::log1p(std::exp(-std::abs(logit)));
  }

  [[nodiscard]] float logit(Two two) const { return logits_(two.first, two.second); }

  [[nodiscard]] float at_stake(Two two) const {
    return static_cast<float>(
               std::min(groups_.tracks(two.first).size(), groups_.tracks(two.second).size())) /
           static_cast<float>(sample_.tracks.size());
  }

  template <class Visit>
  void for_each_two(const Visit& visit) const {
    checkpoint_.spend(size_of(alive_) * size_of(alive_));
    for (std::size_t j = 1; j < alive_.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i) visit(Two{alive_[i], alive_[j]});
    }
  }

  template <class Score>
  [[nodiscard]] std::optional<Two> best(const Score& score) const {
    std::optional<Two> found;
    float most = unjudged;
    for_each_two([&](Two two) {
      if (const float value = score(two); value > most) {
        most = value;
        found = two;
      }
    });
    return found;
  }

  /// Judges pairs, the closest first, and returns the first with a logit above that.
  std::optional<Two> judge_until(float enough) {
    const auto closeness = [&](Two two) {
      return logit(two) == unjudged ? groups_.closeness(two.first, two.second) : unjudged;
    };
    while (const std::optional<Two> next = best(closeness)) {
      checkpoint_.spend(200 * sample_.views.pairs());
      const Two two = *next;
      groups_.compare(two.first, two.second, Inputs(inputs_.data()));
      const auto subject = [&](Index) {
        return Subject{pick(sample_.tracks, groups_.tracks(two.first)),
                       pick(sample_.tracks, groups_.tracks(two.second))};
      };
      logits_(two.first, two.second) = advisor_.answer(are_one, inputs_, subject)[0];
      if (logit(two) > enough) return two;
    }
    return std::nullopt;
  }

  void merge(Two two) {
    groups_.merge(two.first, two.second);
    logits_.row(two.first).setConstant(unjudged);
    logits_.col(two.first).setConstant(unjudged);
    alive_.erase(std::find(alive_.begin(), alive_.end(), two.second));
  }

  const Batch& sample_;
  Groups& groups_;
  const Advisor& advisor_;
  Checkpoint& checkpoint_;
  Members alive_;
  Eigen::MatrixXf logits_;
  FloatMatrix inputs_;
};

}  // namespace

Merged merge_pieces(const Batch& sample, const Pieces& pieces, const std::vector<float>& weights,
                    std::optional<Index> n_motions, const Advisor& advisor,
                    const Execution& execution) {
  Groups groups(sample.views, pieces, weights, execution);
  Merged merged;
  run_serially("merging", execution, [&](Checkpoint& checkpoint) {
    merged = Merging(sample, groups, pieces.links.rows(), advisor, checkpoint).run(n_motions);
  });
  return merged;
}

}  // namespace trajkit::motion
