#include <algorithm>
#include <cmath>
#include <iterator>

#include "motion/geometry/merge.hpp"
#include "motion/geometry/spectral.hpp"

namespace trajkit::motion {

using kernels::affine_rows;
using kernels::centre_rows;
using kernels::support_row;
using kernels::translation_rows;

// Target number of fitting tracks per frame pair.
constexpr float target_fitting_tracks = 15.5;
constexpr Index max_fitting_tracks = 48;

MergeFeatures::MergeFeatures(const Correspondences& matches, const Oversegmentation& pieces,
                             const std::vector<float>& weights, const Execution& execution)
    : matches_(matches),
      weights_(weights),
      affinity_sums_(pieces.affinity_sums),
      affinity_maxima_(pieces.affinity_maxima),
      joint_(matches.pairs(), execution) {
  const SpectralClustering spectral(pieces.affinity_sums);
  const Index count = affinity_sums_.rows(), known = std::min(spectral_cuts, count);
  Eigen::VectorXf epipolar(count);
  for (Index i = 0; i < count; ++i) {
    groups_.push_back({{i}, pieces.members[i], {}, MotionModels(matches.pairs(), execution)});
    groups_[i].embedding.head(known) = spectral.embedding().row(i).head(known).cast<float>();
    update_features(i);
    epipolar[i] = groups_[i].residuals[kernels::robust_epipolar_residual];
  }
  noise_.setConstant(median(epipolar));
  noise_[kernels::total_weight] = 0;
  FeatureWriter inputs(scene_.data());
  for (Index i = 1; i < spectral_cuts; ++i)
    inputs.add(
        {fast_log2(static_cast<float>(spectral.eigenvalues()[std::min(i, count - 1)]) + 1e-5F)});
  inputs.add({noise_[0], fast_log2(matches.size()), fast_log2(matches.pairs()),
              fast_log2(matches.mean_gap())});
}

void MergeFeatures::merge(Index kept, Index absorbed) {
  Group& group = groups_[kept];
  const Group& other = groups_[absorbed];
  group.pieces.insert(group.pieces.end(), other.pieces.begin(), other.pieces.end());
  IndexList both;
  both.reserve(group.tracks.size() + other.tracks.size());
  std::merge(group.tracks.begin(), group.tracks.end(), other.tracks.begin(), other.tracks.end(),
             std::back_inserter(both));
  group.tracks = std::move(both);
  group.embedding += other.embedding;
  affinity_sums_.row(kept) += affinity_sums_.row(absorbed);
  affinity_sums_.col(kept) += affinity_sums_.col(absorbed);
  affinity_sums_.row(absorbed).setZero();
  affinity_maxima_.col(kept) = affinity_maxima_.col(kept).cwiseMax(affinity_maxima_.col(absorbed));
  affinity_maxima_.row(kept) = affinity_maxima_.col(kept).transpose().eval();
  update_features(kept);
}

void MergeFeatures::update_features(Index number) {
  Group& group = groups_[number];
  const float internal = affinity_sums_(number, number);
  group.external = std::max(affinity_sums_.col(number).sum() - internal, 0.0F) + 1e-6F;
  group.inverse_total = 1 / (internal + group.external);
  group.fitting_tracks.clear();
  float seen = 0;
  for (const Index track : group.tracks) {
    group.fitting_tracks.push_back(track);
    seen += matches_.row(track, kernels::pair_weight).sum();
    if (seen > target_fitting_tracks || size_of(group.fitting_tracks) == max_fitting_tracks) break;
  }
  group.models.fit(matches_, group.fitting_tracks, weights_);
  group.residuals = group.models.mean_residuals(matches_, group.fitting_tracks);

  const auto row = [&](Index first) { return group.models.row(first); };
  const float support = row(support_row).sum() + 1e-9F;
  const auto mean = [&](const auto& values) { return (row(support_row) * values).sum() / support; };
  const auto mean_square = [&](Index first) {
    return mean(row(first).square() + row(first + 1).square());
  };
  const auto size = static_cast<float>(group.tracks.size());
  const float divergence = mean(row(affine_rows + 1) + row(affine_rows + 5) - 2);
  const float rotation = mean((row(affine_rows + 2) - row(affine_rows + 4)).square());
  FeatureWriter(group.features.data())
      .add({fast_log2(size), fast_log2(mean(row(support_row)) + 1),
            seen / static_cast<float>(group.fitting_tracks.size())})
      .add({fast_log2(mean(row(kernels::spread_row))), fast_log2(mean_square(centre_rows) + 0.01F)})
      .add({fast_log2(mean_square(translation_rows)), fast_log2(rotation + 1e-6F),
            std::copysign(fast_log2(1 + (300 * std::abs(divergence))), divergence)})
      .add({fast_log2((internal / (size * size)) + 1e-4F),
            fast_log2(group.external / (internal + 1e-4F))});
}

void MergeFeatures::compare(Index one, Index other, FeatureWriter inputs) {
  if (tracks(one).size() < tracks(other).size()) std::swap(one, other);
  const Group &a = groups_[one], &b = groups_[other];
  inputs.add(scene_)
      .add(a.residuals - noise_)
      .add(a.features)
      .add(b.residuals - noise_)
      .add(b.features);
  compare_fits(a, b, inputs);
  compare_paths(a, b, inputs);
  compare_affinities(one, other, inputs);
}

/// How much each group's residuals grow under the joint models, and under the other's.
void MergeFeatures::compare_fits(const Group& a, const Group& b, FeatureWriter& inputs) {
  both_ = a.fitting_tracks;
  both_.insert(both_.end(), b.fitting_tracks.begin(), b.fitting_tracks.end());
  joint_.fit(matches_, both_, weights_);
  inputs.add(joint_.mean_residuals(matches_, a.fitting_tracks) - a.residuals)
      .add(joint_.mean_residuals(matches_, b.fitting_tracks) - b.residuals)
      .add(b.models.mean_residuals(matches_, a.fitting_tracks) - a.residuals)
      .add(a.models.mean_residuals(matches_, b.fitting_tracks) - b.residuals);
}

/// The lengths of their steps and of the line between them, and the angles that these make.
void MergeFeatures::compare_paths(const Group& a, const Group& b, FeatureWriter& inputs) const {
  const auto weight = a.models.row(support_row).min(b.models.row(support_row)).min(8.0F);
  const auto between = [&](Index axis) {
    return b.models.row(centre_rows + axis) - a.models.row(centre_rows + axis);
  };
  const auto a_step = [&](Index axis) { return a.models.row(translation_rows + axis); };
  const auto b_step = [&](Index axis) { return b.models.row(translation_rows + axis); };
  const auto relative_step = [&](Index axis) { return b_step(axis) - a_step(axis); };
  const auto dot = [&](const auto& u, const auto& v) {
    return (weight * ((u(0) * v(0)) + (u(1) * v(1)))).sum();
  };
  const auto cosine = [&](const auto& u, const auto& v) {
    return dot(u, v) / std::sqrt((dot(u, u) * dot(v, v)) + 1e-18F);
  };
  const float shared = weight.sum() + 1e-9F;
  inputs.add({fast_log2((shared / static_cast<float>(matches_.pairs())) + 0.1F),
              fast_log2(dot(between, between) / shared),
              fast_log2(dot(relative_step, relative_step) / shared), cosine(between, relative_step),
              cosine(a_step, b_step), cosine(between, a_step), cosine(between, b_step)});
}

/// Their affinity, beside that within each and that with other groups.
void MergeFeatures::compare_affinities(Index i, Index j, FeatureWriter& inputs) const {
  const Group &a = groups_[i], &b = groups_[j];
  float a_strongest = 1e-6F, b_strongest = 1e-6F, common = 0;
  for (Index k = 0; k < affinity_sums_.rows(); ++k) {
    if (k == i || k == j) continue;
    a_strongest = std::max(a_strongest, affinity_sums_(k, i));
    b_strongest = std::max(b_strongest, affinity_sums_(k, j));
    common += std::min(affinity_sums_(k, i) / a.external, affinity_sums_(k, j) / b.external);
  }
  const float affinity = affinity_sums_(i, j) + 1e-6F;
  for (const float other : {static_cast<float>(a.tracks.size() * b.tracks.size()), a.external,
                            b.external, affinity_sums_(i, i) + affinity,
                            affinity_sums_(j, j) + affinity, a_strongest, b_strongest}) {
    inputs.add({fast_log2(affinity / other)});
  }
  inputs.add({common, fast_log2(affinity_maxima_(i, j) + 1e-6F)});
  for (Index k = 2; k <= spectral_cuts; ++k) {
    const float lengths = a.embedding.square().head(k).sum() * b.embedding.square().head(k).sum();
    inputs.add({(a.embedding * b.embedding).head(k).sum() / std::sqrt(lengths + 1e-30F)});
  }
}

}  // namespace trajkit::motion
