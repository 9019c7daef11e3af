#pragma once

#include <optional>

#include "motion/geometry/pipeline.hpp"
#include "motion/network/runs.hpp"
#include "motion/network/scene_network.hpp"

namespace trajkit::motion {

/// The inputs of the scene network, step by step, for its training in PyTorch.
class TrainingScene {
 public:
  TrainingScene(const Matrix& tracks, std::uint64_t seed)
      : tracks_(bridged_if_flickering(Scene(tracks, frames_to_embed, execution_)).value_or(tracks)),
        scene_(tracks_, frames_to_embed, execution_),
        random_(seed),
        analysis_(analyse_sample(scene_, scene_.usable_tracks(), {}, random_, execution_)) {}

  /// Those of the sample. All else numbers them by their place in it.
  [[nodiscard]] Indices tracks() const {
    return Indices::Map(sample().tracks.data(), size_of(sample().tracks));
  }

  [[nodiscard]] FloatMatrix track_inputs() const {
    return TrackInputs(analysis_, execution_).of(sample());
  }

  /// Returns the pieces.
  std::vector<IndexList> cut(const Eigen::VectorXf& outlier_logits) {
    pieces_.emplace(sample(), outlier_logits, std::nullopt, false, execution_);
    fits_.emplace(sample(), pieces_->slots(), execution_);
    return pieces_->members();
  }

  // NOLINTBEGIN(bugprone-unchecked-optional-access): before `cut`, these are meant to throw.
  [[nodiscard]] Indices represented() const { return pieces_.value().represented(); }
  [[nodiscard]] auto nearest() const { return fits_.value().nearest(sample(), represented()); }

  void refit(const FloatMatrix& logits) {
    fits_.emplace(sample(), pieces_.value().slots(logits), execution_);
  }

  [[nodiscard]] auto inputs(const Indices& chosen, std::optional<Index> n_motions) const {
    const IndexList tracks(chosen.begin(), chosen.end());
    return std::pair(fits_.value().slot_inputs(n_motions),
                     fits_->membership_inputs(sample(), tracks));
  }
  // NOLINTEND(bugprone-unchecked-optional-access)

  /// The logits of the edges and of the tracks that the core itself gives, to check PyTorch's by.
  [[nodiscard]] auto infer(const Model& model, std::optional<Index> n_motions,
                           const Execution& execution) const {
    const SceneInference inference(analysis_, n_motions, false, model, execution);
    return std::pair(inference.edge_logits(), inference.labeller(analysis_)(sample()));
  }

 private:
  [[nodiscard]] const TrackBatch& sample() const { return analysis_.sample(); }

  Execution execution_{1};
  Matrix tracks_;
  Scene scene_;
  Random random_;
  PreferenceAnalysis analysis_;
  std::optional<Pieces> pieces_;
  std::optional<SlotFits> fits_;
};

}  // namespace trajkit::motion
