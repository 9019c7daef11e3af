#include "motion/geometry/groups.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "motion/geometry/spectral.hpp"

namespace trajkit::motion {
namespace {

using kernels::affine_rows;
using kernels::centre_rows;
using kernels::shift_rows;
using kernels::support_row;

// Witnesses are taken until a frame pair sees this many on average.
constexpr float wanted_witnesses = 15.5;
constexpr Index most_witnesses = 48;

}  // namespace

Groups::Groups(const Views& views, const Pieces& pieces, const std::vector<float>& weights,
               const Execution& execution)
    : views_(views),
      weights_(weights),
      links_(pieces.links),
      bonds_(pieces.bonds),
      joint_(views.pairs(), execution) {
  const Spectrum spectrum(pieces.links);
  const Index count = links_.rows(), known = std::min(cuts, count);
  Eigen::VectorXf misfits(count);
  for (Index i = 0; i < count; ++i) {
    groups_.push_back({{i}, pieces.members[i], {}, Models(views.pairs(), execution)});
    groups_[i].place.head(known) = spectrum.places().row(i).head(known).cast<float>();
    describe(i);
    misfits[i] = groups_[i].misfit[kernels::usually_off_fundamental];
  }
  noise_.setConstant(median(misfits));
  noise_[kernels::evidence] = 0;
  Inputs inputs(scene_.data());
  for (Index i = 1; i < cuts; ++i)
    inputs.add({rough_log(static_cast<float>(spectrum.values()[std::min(i, count - 1)]) + 1e-5F)});
  inputs.add(
      {noise_[0], rough_log(views.size()), rough_log(views.pairs()), rough_log(views.mean_gap())});
}

void Groups::merge(Index kept, Index absorbed) {
  Group& group = groups_[kept];
  const Group& other = groups_[absorbed];
  group.pieces.insert(group.pieces.end(), other.pieces.begin(), other.pieces.end());
  Members both;
  both.reserve(group.tracks.size() + other.tracks.size());
  std::merge(group.tracks.begin(), group.tracks.end(), other.tracks.begin(), other.tracks.end(),
             std::back_inserter(both));
  group.tracks = std::move(both);
  group.place += other.place;
  links_.row(kept) += links_.row(absorbed);
  links_.col(kept) += links_.col(absorbed);
  links_.row(absorbed).setZero();
  bonds_.col(kept) = bonds_.col(kept).cwiseMax(bonds_.col(absorbed));
  bonds_.row(kept) = bonds_.col(kept).transpose().eval();
  describe(kept);
}

void Groups::describe(Index number) {
  Group& group = groups_[number];
  const float inward = links_(number, number);
  group.outward = std::max(links_.col(number).sum() - inward, 0.0F) + 1e-6F;
  group.share = 1 / (inward + group.outward);
  group.witnesses.clear();
  float seen = 0;
  for (const Index track : group.tracks) {
    group.witnesses.push_back(track);
    seen += views_.row(track, kernels::pair_weight).sum();
    if (seen > wanted_witnesses || size_of(group.witnesses) == most_witnesses) break;
  }
  group.models.fit(views_, group.witnesses, weights_);
  group.misfit = group.models.mean_misfit(views_, group.witnesses);

  const auto row = [&](Index first) { return group.models.row(first); };
  const float support = row(support_row).sum() + 1e-9F;
  const auto mean = [&](const auto& values) { return (row(support_row) * values).sum() / support; };
  const auto mean_square = [&](Index first) {
    return mean(row(first).square() + row(first + 1).square());
  };
  const auto size = static_cast<float>(group.tracks.size());
  const float growth = mean(row(affine_rows + 1) + row(affine_rows + 5) - 2);
  const float turning = mean((row(affine_rows + 2) - row(affine_rows + 4)).square());
  Inputs(group.traits.data())
      .add({rough_log(size), rough_log(mean(row(support_row)) + 1),
            seen / static_cast<float>(group.witnesses.size())})
      .add({rough_log(mean(row(kernels::spread_row))), rough_log(mean_square(centre_rows) + 0.01F)})
      .add({rough_log(mean_square(shift_rows)), rough_log(turning + 1e-6F),
            std::copysign(rough_log(1 + (300 * std::abs(growth))), growth)})
      .add({rough_log((inward / (size * size)) + 1e-4F),
            rough_log(group.outward / (inward + 1e-4F))});
}

void Groups::compare(Index one, Index other, Inputs inputs) {
  if (tracks(one).size() < tracks(other).size()) std::swap(one, other);
  const Group &a = groups_[one], &b = groups_[other];
  inputs.add(scene_).add(a.misfit - noise_).add(a.traits).add(b.misfit - noise_).add(b.traits);
  compare_fits(a, b, inputs);
  compare_paths(a, b, inputs);
  compare_links(one, other, inputs);
}

/// How much worse each fits the models of both together, and those of the other.
void Groups::compare_fits(const Group& a, const Group& b, Inputs& inputs) {
  both_ = a.witnesses;
  both_.insert(both_.end(), b.witnesses.begin(), b.witnesses.end());
  joint_.fit(views_, both_, weights_);
  inputs.add(joint_.mean_misfit(views_, a.witnesses) - a.misfit)
      .add(joint_.mean_misfit(views_, b.witnesses) - b.misfit)
      .add(b.models.mean_misfit(views_, a.witnesses) - a.misfit)
      .add(a.models.mean_misfit(views_, b.witnesses) - b.misfit);
}

/// The lengths of their steps and of the line between them, and the angles that these make.
void Groups::compare_paths(const Group& a, const Group& b, Inputs& inputs) const {
  const auto weight = a.models.row(support_row).min(b.models.row(support_row)).min(8.0F);
  const auto between = [&](Index axis) {
    return b.models.row(centre_rows + axis) - a.models.row(centre_rows + axis);
  };
  const auto a_step = [&](Index axis) { return a.models.row(shift_rows + axis); };
  const auto b_step = [&](Index axis) { return b.models.row(shift_rows + axis); };
  const auto parting = [&](Index axis) { return b_step(axis) - a_step(axis); };
  const auto dot = [&](const auto& u, const auto& v) {
    return (weight * ((u(0) * v(0)) + (u(1) * v(1)))).sum();
  };
  const auto cosine = [&](const auto& u, const auto& v) {
    return dot(u, v) / std::sqrt((dot(u, u) * dot(v, v)) + 1e-18F);
  };
  const float shared = weight.sum() + 1e-9F;
  inputs.add({rough_log((shared / static_cast<float>(views_.pairs())) + 0.1F),
              rough_log(dot(between, between) / shared), rough_log(dot(parting, parting) / shared),
              cosine(between, parting), cosine(a_step, b_step), cosine(between, a_step),
              cosine(between, b_step)});
}

/// Their affinity, beside that within each and that with other groups.
void Groups::compare_links(Index i, Index j, Inputs& inputs) const {
  const Group &a = groups_[i], &b = groups_[j];
  float a_rival = 1e-6F, b_rival = 1e-6F, common = 0;
  for (Index k = 0; k < links_.rows(); ++k) {
    if (k == i || k == j) continue;
    a_rival = std::max(a_rival, links_(k, i));
    b_rival = std::max(b_rival, links_(k, j));
    common += std::min(links_(k, i) / a.outward, links_(k, j) / b.outward);
  }
  const float link = links_(i, j) + 1e-6F;
  for (const float other :
       {static_cast<float>(a.tracks.size() * b.tracks.size()), a.outward, b.outward,
        links_(i, i) + link, links_(j, j) + link, a_rival, b_rival}) {
    inputs.add({rough_log(link / other)});
  }
  inputs.add({common, rough_log(bonds_(i, j) + 1e-6F)});
  for (Index k = 2; k <= cuts; ++k) {
    const float lengths = a.place.square().head(k).sum() * b.place.square().head(k).sum();
    inputs.add({(a.place * b.place).head(k).sum() / std::sqrt(lengths + 1e-30F)});
  }
}

}  // namespace trajkit::motion
