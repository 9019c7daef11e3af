#include "motion/network/merging.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace trajkit::motion {
namespace {

// These were chosen on synthetic scenes and the `tune` halves. A wrong merge costs the tracks of
// the smaller group, so its logit is lowered by the logarithm of their count, times this.
constexpr float size_penalty_with_count = 1, size_penalty_without_count = 0.5;
// With no count, merging stops below this.
constexpr float min_score = -3;
// Fewer tracks fit a motion whatever they are.
constexpr float min_tracks = 5;

/// Those that are not made of outliers, and the best of the others if these are too few.
IndexList real_pieces(const FloatMatrix& logits, Index fewest) {
  const Eigen::VectorXf diagonal = logits.diagonal();
  IndexList kept = by_falling(std::vector<float>(diagonal.begin(), diagonal.end()));
  kept.resize(std::max(fewest, (diagonal.array() > 0).count()));
  return kept;
}

Indices motions_of(const Eigen::ArrayXf& sizes, const FloatMatrix& edge_logits,
                   std::optional<Index> n_motions) {
  const IndexList kept = real_pieces(edge_logits, n_motions.value_or(0));
  Eigen::ArrayXXf logits = edge_logits(kept, kept);
  Eigen::ArrayXf tracks = sizes(kept), weights = tracks.sqrt();
  Indices groups = Indices::LinSpaced(size_of(kept), 0, size_of(kept) - 1);
  IndexList alive = numbers_below(size_of(kept));
  const float size_penalty = n_motions ? size_penalty_with_count : size_penalty_without_count;
  while (size_of(alive) > n_motions.value_or(1)) {
    float best = -INFINITY;
    Index into = 0, from = 0;
    const Eigen::ArrayXf penalties = size_penalty * tracks.log();
    for (const Index a : alive) {
      for (const Index b : alive) {
        const float score = logits(b, a) - std::min(penalties[a], penalties[b]);
        if (a < b && score > best) std::tie(best, into, from) = std::tuple(score, a, b);
      }
    }
    if (!n_motions && best < min_score) break;
    const float share = weights[from] / (weights[into] + weights[from]);
    logits.col(into) += share * (logits.col(from) - logits.col(into));
    logits.row(into) = logits.col(into).transpose().eval();
    weights[into] += weights[from];
    tracks[into] += tracks[from];
    groups = (groups.array() == from).select(into, groups);
    alive.erase(std::find(alive.begin(), alive.end(), from));
  }
  Indices motions = Indices::Constant(sizes.size(), -1);
  Index motion = 0;
  for (const Index group : alive) {
    if (!n_motions && alive.size() > 1 && tracks[group] < min_tracks) continue;
    for (Index i = 0; i < groups.size(); ++i) {
      if (groups[i] == group) motions[kept[i]] = motion;
    }
    ++motion;
  }
  return motions;
}

/// Sums, for each piece, the chance that it is not of its own motion, or is of another.
double uncertainty_of(const Eigen::ArrayXf& sizes, const FloatMatrix& edge_logits,
                      const Indices& motions) {
  double uncertainty = 0;
  for (Index piece = 0; piece < sizes.size(); ++piece) {
    const Index own = motions[piece];
    if (own < 0) continue;
    Eigen::ArrayXf sums = Eigen::ArrayXf::Zero(motions.maxCoeff() + 1), totals = sums;
    for (Index other = 0; other < sizes.size(); ++other) {
      const Index its = motions[other];
      if (its < 0) continue;
      const float agreement = its == own ? edge_logits(piece, other) : -edge_logits(piece, other);
      sums[its] += sizes[other] / (1 + std::exp(std::min(30.0F, agreement)));
      totals[its] += sizes[other];
    }
    uncertainty += sizes[piece] * (sums / totals.max(totals[own])).sum() / sizes.sum();
  }
  return uncertainty;
}

}  // namespace

Merging merge_pieces(const std::vector<IndexList>& pieces, const FloatMatrix& edge_logits,
                     std::optional<Index> n_motions) {
  const Eigen::ArrayXf sizes = Eigen::ArrayXf::NullaryExpr(
      size_of(pieces), [&](Index piece) { return static_cast<float>(pieces[piece].size()); });
  const Indices motions = motions_of(sizes, edge_logits, n_motions);
  return {motions, uncertainty_of(sizes, edge_logits, motions)};
}

}  // namespace trajkit::motion
