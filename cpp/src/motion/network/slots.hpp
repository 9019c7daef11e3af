#pragma once

// The geometry under the scene network. A slot is a weighted set of tracks with the motion models
// that fit it. It starts as one piece of an over-segmentation, and the network grows it into the
// whole motion of that piece.

#include <optional>
#include <vector>

#include "motion/geometry/motion_models.hpp"
#include "motion/geometry/preferences.hpp"

namespace trajkit::motion {

/// The tracks of the sample that one slot is fitted to.
struct Slot {
  IndexList tracks;
  std::vector<float> weights;  ///< for each track of the sample; 0 for the others
  float piece_size;            ///< the number of tracks in its piece
  float motion_size;           ///< the estimated number in its motion
};

/// The pieces of a sample. A few tracks represent each, so that the cost of the network's rounds
/// does not grow with the scene, and a large piece cannot outweigh a small one in a fit.
class Pieces {
 public:
  /// Tracks that are likely to be outliers are left out. With `drop_tiny`, so are pieces of a few.
  Pieces(const TrackBatch& sample, const Eigen::VectorXf& outlier_logits,
         std::optional<Index> n_motions, bool drop_tiny, const Execution& execution);

  [[nodiscard]] Index size() const { return size_of(members_); }
  [[nodiscard]] const std::vector<IndexList>& members() const { return members_; }
  [[nodiscard]] const IndexList& representatives() const { return representatives_; }

  /// For each track of the sample, the piece that it represents, or -1.
  [[nodiscard]] const Indices& represented() const { return represented_; }

  /// Each piece as a slot.
  [[nodiscard]] std::vector<Slot> slots() const;

  /// From the logit that each representative (column) moves with each slot (row).
  [[nodiscard]] std::vector<Slot> slots(const FloatMatrix& logits) const;

 private:
  const Correspondences& matches_;
  std::vector<IndexList> members_;
  IndexList representatives_;
  Indices represented_;
  std::vector<float> weights_;  // for fitting: low for a track that fits its own piece badly
};

/// The models of some slots in the frame pairs of a sample, and the inputs that they give.
class SlotFits {
 public:
  static constexpr Index slot_input_count = 24, membership_input_count = 15;

  SlotFits(const TrackBatch& sample, std::vector<Slot> slots, const Execution& execution);

  [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }

  /// A row for each slot.
  [[nodiscard]] FloatMatrix slot_inputs(std::optional<Index> n_motions) const;

  /// For each slot in turn, a row for each of these tracks of the batch.
  [[nodiscard]] FloatMatrix membership_inputs(const TrackBatch& batch,
                                              const IndexList& tracks) const;

  /// For each track of the batch, the slot that it has most affinity for, unless `known` names one
  /// for it, and its inputs for that slot.
  [[nodiscard]] std::pair<Indices, FloatMatrix> nearest(const TrackBatch& batch,
                                                        Indices known) const;

 private:
  [[nodiscard]] AffinityPooling pool(const TrackBatch& batch) const;
  void write(Index slot, const TrackBatch& batch, const AffinityPooling& pooling,
             const IndexList& tracks, float* rows) const;

  const TrackBatch& sample_;
  const Execution& execution_;
  std::vector<Slot> slots_;
  std::vector<MotionModels> models_;
  ResidualRows means_;
};

}  // namespace trajkit::motion
