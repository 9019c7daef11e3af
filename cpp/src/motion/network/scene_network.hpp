#pragma once

// The network that sees the whole scene. It keeps a state for each edge between two slots. In each
// round it compares tracks with the slots' models, updates the edges, and says which tracks each
// slot is fitted to next. The same is built in PyTorch, in
// python/trajkit/motion/training/scene_network.py.

#include <memory>

#include "motion/geometry/labelling.hpp"
#include "motion/network/engine.hpp"
#include "motion/network/slots.hpp"
#include "motion/network/track_inputs.hpp"

namespace trajkit::motion {

struct SceneNetwork {
  struct Round {
    Round(const Tensors& tensors, const std::string& prefix);

    Dense evidence, pooled, slot, hidden, row, column, update, mix, back, best;
    Head attention, edge, track;
  };

  explicit SceneNetwork(const Tensors& tensors);

  Dense stem1, stem2, context, nearest;
  Head outlier;
  std::vector<Round> rounds;
};

/// What the network makes of one sample.
class SceneInference {
 public:
  /// For `drop_tiny`, see `Pieces`.
  SceneInference(const PreferenceAnalysis& analysis, std::optional<Index> n_motions, bool drop_tiny,
                 const Model& model, const Execution& execution);

  [[nodiscard]] const std::vector<IndexList>& pieces() const { return pieces_.members(); }

  /// That two pieces have one motion. On the diagonal, that a piece is not made of outliers.
  [[nodiscard]] const FloatMatrix& edge_logits() const { return edge_logits_; }

  /// With a logit for each piece. The analysis is of the same sample, in any frame pairs.
  [[nodiscard]] Labeller labeller(const PreferenceAnalysis& analysis) const;

 private:
  using Round = SceneNetwork::Round;

  /// What is known of some tracks before the rounds.
  struct Context {
    Indices nearest;  ///< each one's piece, or the piece that it has most affinity for
    FloatMatrix states;
  };

  /// All that depends on the frame pairs.
  struct Geometry {
    TrackInputs inputs;
    std::unique_ptr<SlotFits> first, last;
  };

  [[nodiscard]] FloatMatrix stem(const TrackInputs& inputs, const TrackBatch& batch) const;
  [[nodiscard]] Context context(const SlotFits& first, const TrackBatch& batch,
                                const FloatMatrix& stem, const Indices& known) const;
  [[nodiscard]] FloatMatrix evidence(const Round& round, const FloatMatrix& inputs,
                                     const Context& context) const;
  void absorb(const Round& round, const FloatMatrix& evidence, const Indices& represented,
              const FloatMatrix& slot_inputs);
  void attend(const Round& round);
  [[nodiscard]] FloatMatrix track_logits(const Round& round, const FloatMatrix& evidence,
                                         const Context& context) const;

  const PreferenceAnalysis& analysis_;
  const SceneNetwork& network_;
  Engine engine_;
  const Execution& execution_;
  std::shared_ptr<Geometry> geometry_;
  FloatMatrix stem_;
  Pieces pieces_;
  /// A row for each edge. `back_` is what the edges pass back to the tracks.
  FloatMatrix edges_, back_;
  FloatMatrix edge_logits_, sample_logits_;
};

}  // namespace trajkit::motion
