#include "motion/network/slots.hpp"

#include <algorithm>
#include <cmath>

#include "motion/geometry/oversegmentation.hpp"
#include "motion/network/features.hpp"

namespace trajkit::motion {
namespace {

using kernels::total_weight;

// A piece is represented, and a slot fitted, by enough tracks that a frame pair sees about so many.
constexpr float representatives_per_pair = 11.5, fitted_per_pair = 40;
constexpr Index max_representatives = 32;
// A slot keeps this much of its own piece, so that it always has a fit.
constexpr float min_own_membership = 0.02F;
// Its usual residuals are those of fewer tracks.
constexpr float averaged_per_pair = 13.5;
constexpr Index max_averaged_tracks = 40;
// log2 of a squared residual of about a fifth of a pixel, and of a small affinity.
constexpr float usual_residual = -20, usual_affinity = -10;
constexpr float affinity_floor = 1e-6F;
// No scene of the training has more motions.
constexpr Index max_known_count = 12;

/// A fit to a few tracks can turn a rounding error into another model. So the logits that weigh
/// tracks are rounded to halves, and then both engines nearly always fit the very same.
template <class Logits>
Eigen::ArrayXf rounded(const Logits& logits) {
  return (2 * logits.array().max(-8.0F).min(8.0F)).rint() / 2;
}

/// A few tracks of a sample may be all that shows of a small body. Merged into another motion, they
/// would attract the rest of that body too. Left out, it is rejected, and has priority in the next
/// sample.
void erase_tiny(std::vector<IndexList>& pieces, Index fewest) {
  const auto is_tiny = [](const IndexList& piece) { return size_of(piece) <= (2 * rank) + 1; };
  if (size_of(pieces) - std::count_if(pieces.begin(), pieces.end(), is_tiny) >= fewest)
    pieces.erase(std::remove_if(pieces.begin(), pieces.end(), is_tiny), pieces.end());
}

IndexList first_tracks(const Slot& slot, const Correspondences& matches) {
  const auto most = slot.tracks.begin() + std::min(size_of(slot.tracks), max_averaged_tracks);
  auto end = slot.tracks.begin();
  for (float seen = 0; end != most && seen <= averaged_per_pair; ++end)
    seen += matches.seen_share(*end) * slot.weights[*end];
  return {slot.tracks.begin(), end};
}

}  // namespace

Pieces::Pieces(const TrackBatch& sample, const Eigen::VectorXf& outlier_logits,
               std::optional<Index> n_motions, bool drop_tiny, const Execution& execution)
    : matches_(sample.matches),
      members_(oversegment(sample, outlier_logits.array() < 0, n_motions, execution)),
      represented_(Indices::Constant(matches_.size(), -1)) {
  for (const float logit : rounded(outlier_logits))
    weights_.push_back(std::max(1 / (1 + std::exp(logit)), 0.01F));
  split_poor_fits(sample, members_, weights_, execution);
  if (drop_tiny) erase_tiny(members_, n_motions.value_or(1));
  for (Index piece = 0; piece < size(); ++piece) {
    float seen = 0;
    for (Index i = 0; i < std::min(size_of(members_[piece]), max_representatives); ++i) {
      represented_[members_[piece][i]] = piece;
      seen += matches_.seen_share(members_[piece][i]);
      if (seen > representatives_per_pair) break;
    }
  }
  for (Index track = 0; track < represented_.size(); ++track) {
    if (represented_[track] >= 0) representatives_.push_back(track);
  }
}

std::vector<Slot> Pieces::slots() const {
  FloatMatrix logits = FloatMatrix::Constant(size(), size_of(representatives_), -INFINITY);
  for (Index i = 0; i < logits.cols(); ++i) logits(represented_[representatives_[i]], i) = INFINITY;
  return slots(logits);
}

std::vector<Slot> Pieces::slots(const FloatMatrix& logits) const {
  const Indices piece_of = represented_(representatives_);
  Eigen::ArrayXf counts = Eigen::ArrayXf::Zero(size()), seen(piece_of.size()), stands_for = seen;
  for (const Index piece : piece_of) ++counts[piece];
  for (Index i = 0; i < piece_of.size(); ++i) {
    seen[i] = matches_.seen_share(representatives_[i]);
    stands_for[i] = static_cast<float>(members_[piece_of[i]].size()) / counts[piece_of[i]];
  }
  std::vector<Slot> slots;
  for (Index piece = 0; piece < size(); ++piece) {
    // One track of another motion spoils a least-squares fit, so doubtful ones weigh very little.
    const Eigen::ArrayXf sure = (rounded(logits.row(piece)).max(0.0F) / 2).tanh();
    Slot slot{{},
              std::vector<float>(weights_.size()),
              static_cast<float>(members_[piece].size()),
              (sure * stands_for).sum()};
    slot.tracks.reserve(sure.size());
    float fitted = 0;
    for (Index i = 0; i < sure.size(); ++i) {
      const bool is_own = piece_of[i] == piece;
      if (!is_own && (sure[i] == 0 || fitted > fitted_per_pair)) continue;
      const Index track = representatives_[i];
      const float weight = std::max(sure[i] * sure[i] * sure[i], is_own ? min_own_membership : 0);
      slot.tracks.push_back(track);
      slot.weights[track] = weight * weights_[track];
      fitted += weight * seen[i];
    }
    slots.push_back(std::move(slot));
  }
  return slots;
}

SlotFits::SlotFits(const TrackBatch& sample, std::vector<Slot> slots, const Execution& execution)
    : sample_(sample),
      execution_(execution),
      slots_(std::move(slots)),
      means_(slots_.size(), kernels::residual_count) {
  for (const Slot& slot : slots_) {
    MotionModels& models = models_.emplace_back(sample.matches.pairs(), execution);
    models.fit(sample.matches, slot.tracks, slot.weights);
    means_.row(size_of(models_) - 1) =
        models.mean_residuals(sample.matches, first_tracks(slot, sample.matches), slot.weights);
  }
}

FloatMatrix SlotFits::slot_inputs(std::optional<Index> n_motions) const {
  const float noise = median(means_.col(kernels::robust_epipolar_residual));
  const Correspondences& matches = sample_.matches;
  FloatMatrix inputs(slots_.size(), slot_input_count);
  for (Index slot = 0; slot < inputs.rows(); ++slot) {
    const auto row = [&](Index first) { return models_[slot].row(first); };
    const auto support = row(kernels::support_row);
    const float total = support.sum() + 1e-9F;
    const auto mean = [&](const auto& values) { return (support * values).sum() / total; };
    const auto log_square = [&](Index first) {
      return fast_log2(mean(row(first).square() + row(first + 1).square()) + 1e-6F);
    };
    const Index map = kernels::affine_rows;
    const float divergence = mean(row(map + 1) + row(map + 5) - 2);
    const float rotation = mean((row(map + 2) - row(map + 4)).square());
    FeatureWriter(&inputs(slot, 0))
        .add(means_.row(slot).head(total_weight) - noise)
        .add({noise - usual_residual, 4 * means_(slot, total_weight), fast_log2(mean(support) + 1)})
        .add({fast_log2(slots_[slot].piece_size), fast_log2(slots_[slot].motion_size + 1)})
        .add({fast_log2(mean(row(kernels::spread_row)) + 1e-5F), log_square(kernels::centre_rows)})
        .add({log_square(kernels::translation_rows) + 10, fast_log2(rotation + 1e-6F) + 15,
              std::copysign(fast_log2(1 + (300 * std::abs(divergence))), divergence)})
        .add({fast_log2(matches.size()) - 8, fast_log2(matches.pairs()) - 4,
              fast_log2(matches.mean_gap()), fast_log2(inputs.rows()) - 4,
              4 * support.min(8.0F).mean() / 8})
        .add({n_motions ? 4.0F : 0,
              2 * fast_log2(std::min(n_motions.value_or(1), max_known_count))});
  }
  return inputs * log_scale;
}

AffinityPooling SlotFits::pool(const TrackBatch& batch) const {
  std::vector<IndexList> sets;
  sets.reserve(slots_.size());
  for (const Slot& slot : slots_) sets.push_back(slot.tracks);
  return {batch.affinities, sets, execution_};
}

void SlotFits::write(Index slot, const TrackBatch& batch, const AffinityPooling& pooling,
                     const IndexList& tracks, float* rows) const {
  Residuals offset = means_.row(slot), scale = Residuals::Ones();
  offset.tail<kernels::residual_count - total_weight>().setZero();
  scale.head<total_weight>() = scale[kernels::relative_distance] = log_scale;
  const ResidualRows residuals = models_[slot].residual_rows(batch.matches, tracks);
  const float share = 1 / static_cast<float>(slots_[slot].tracks.size());
  for (Index i = 0; i < residuals.rows(); ++i, rows += membership_input_count) {
    const Index track = tracks[i];
    const float is_seen = residuals(i, total_weight) > 0 ? 1 : 0;
    Residuals::Map(rows) = (residuals.row(i) - offset) * scale * is_seen;
    const float mean = pooling.sum(slot, track) * share, max = pooling.max(slot, track);
    FeatureWriter(rows + kernels::residual_count)
        .add({(fast_log2(mean + affinity_floor) - usual_affinity) * log_scale,
              (fast_log2(max + affinity_floor) - usual_affinity) * log_scale,
              &batch == &sample_ ? slots_[slot].weights[track] : 0});
  }
}

FloatMatrix SlotFits::membership_inputs(const TrackBatch& batch, const IndexList& tracks) const {
  const AffinityPooling pooling = pool(batch);
  FloatMatrix inputs(slots_.size() * tracks.size(), membership_input_count);
  for (Index slot = 0; slot < size_of(slots_); ++slot)
    write(slot, batch, pooling, tracks, &inputs(slot * size_of(tracks), 0));
  return inputs;
}

std::pair<Indices, FloatMatrix> SlotFits::nearest(const TrackBatch& batch, Indices known) const {
  const AffinityPooling pooling = pool(batch);
  for (Index track = 0; track < known.size(); ++track) {
    if (known[track] < 0) known[track] = pooling.closest_set(track);
  }
  FloatMatrix inputs(known.size(), membership_input_count);
  Index slot = 0;
  for (const IndexList& tracks : members_of(known)) {
    FloatMatrix rows(tracks.size(), membership_input_count);
    write(slot++, batch, pooling, tracks, rows.data());
    inputs(tracks, Eigen::all) = rows;
  }
  return {std::move(known), std::move(inputs)};
}

}  // namespace trajkit::motion
