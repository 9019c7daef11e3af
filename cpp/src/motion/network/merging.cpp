#include "motion/network/merging.hpp"

#include <algorithm>
#include <cmath>

namespace trajkit::motion {
namespace {

#define K(n, v) static_cast<float>(knob(n, v))

/// Those that are not made of outliers, and the best of the others if these are too few.
IndexList real_pieces(const FloatMatrix& logits, Index fewest) {
  const Eigen::VectorXf diagonal = logits.diagonal();
  IndexList kept = by_falling(std::vector<float>(diagonal.begin(), diagonal.end()));
  kept.resize(std::max(fewest, (diagonal.array() > K("DG", 0)).count()));
  return kept;
}

}  // namespace

Merging merge_pieces(const std::vector<IndexList>& pieces, const FloatMatrix& edge_logits,
                     std::optional<Index> n_motions, const Execution&) {
  const IndexList kept = real_pieces(edge_logits, n_motions.value_or(0));
  Eigen::ArrayXf sizes(pieces.size());
  for (Index piece = 0; piece < sizes.size(); ++piece)
    sizes[piece] = static_cast<float>(pieces[piece].size());
  Eigen::ArrayXXf logits = edge_logits(kept, kept);
  Eigen::ArrayXf tracks = sizes(kept), weights = tracks.pow(K("WP", 0.5));
  Indices groups = Indices::LinSpaced(size_of(kept), 0, size_of(kept) - 1);
  IndexList alive = numbers_below(size_of(kept));
  const float bias = n_motions ? K("SB", 1) : K("SF", 0), threshold = K("TH", -1);
  while (size_of(alive) > n_motions.value_or(1)) {
    float best = -INFINITY;
    Index into = 0, from = 0;
    const Eigen::ArrayXf penalties = bias * tracks.log();
    for (const Index a : alive) {
      for (const Index b : alive) {
        const float score = logits(b, a) - std::min(penalties[a], penalties[b]);
        if (a < b && score > best) std::tie(best, into, from) = std::tuple(score, a, b);
      }
    }
    if (!n_motions && best < threshold) break;
    const float share = weights[from] / (weights[into] + weights[from]);
    logits.col(into) += share * (logits.col(from) - logits.col(into));
    logits.row(into) = logits.col(into).transpose().eval();
    weights[into] += weights[from];
    tracks[into] += tracks[from];
    groups = (groups.array() == from).select(into, groups);
    alive.erase(std::find(alive.begin(), alive.end(), from));
  }
  Merging merged{Indices::Constant(sizes.size(), -1), 0};
  Index motion = 0;
  for (const Index group : alive) {
    // Fewer tracks fit a motion whatever they are.
    if (!n_motions && alive.size() > 1 && tracks[group] < K("MT", 5)) continue;
    for (Index i = 0; i < groups.size(); ++i) {
      if (groups[i] == group) merged.motions[kept[i]] = motion;
    }
    ++motion;
  }
  // For each piece, the doubt that it belongs with its own motion, or that it is apart from
  // another.
  const Eigen::ArrayXf w = sizes.pow(K("UP", 1));
  for (Index piece = 0; piece < sizes.size(); ++piece) {
    const Index own = merged.motions[piece];
    if (own < 0) continue;
    Eigen::ArrayXf sums = Eigen::ArrayXf::Zero(motion), totals = sums;
    for (Index other = 0; other < sizes.size(); ++other) {
      const Index its = merged.motions[other];
      if (its < 0) continue;
      sums[its] +=
          w[other] /
          (1 + std::exp(std::min(30.0F, edge_logits(piece, other) * (its == own ? 1 : -1))));
      totals[its] += w[other];
    }
    merged.uncertainty += w[piece] * (sums / totals.max(totals[own])).sum() / w.sum();
  }
  return merged;
}

}  // namespace trajkit::motion
