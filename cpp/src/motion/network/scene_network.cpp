#include "motion/network/scene_network.hpp"

namespace trajkit::motion {
namespace {

constexpr Index state_width = 32, hidden_width = 64, round_count = 3;

auto state(FloatMatrix& states, Index row) { return states.row(row).head<state_width>(); }
auto state(const FloatMatrix& states, Index row) { return states.row(row).head<state_width>(); }

FloatMatrix rms_normalised(FloatMatrix states) {
  for (Index row = 0; row < states.rows(); ++row)
    state(states, row) *= 1 / std::sqrt((state(states, row).squaredNorm() / state_width) + 1e-4F);
  return states;
}

/// From a row of logits for each slot to a `Labeller`'s, given the inputs that they came from.
FloatMatrix by_track(const FloatMatrix& logits, const FloatMatrix& inputs) {
  FloatMatrix turned = logits.transpose();
  for (Index track = 0; track < turned.rows(); ++track) {
    const auto rows = Eigen::seqN(track, turned.cols(), turned.rows());
    if (inputs.col(kernels::total_weight)(rows).maxCoeff() == 0)
      turned.row(track).setConstant(-INFINITY);
  }
  return turned;
}

}  // namespace

SceneNetwork::Round::Round(const Tensors& tensors, const std::string& prefix)
    : evidence(tensors, prefix + "evidence", SlotFits::membership_input_count, state_width),
      pooled(tensors, prefix + "pooled", state_width, state_width),
      slot(tensors, prefix + "slot", SlotFits::slot_input_count, state_width),
      hidden(tensors, prefix + "hidden", 4 * state_width, hidden_width),
      row(tensors, prefix + "row", 2 * state_width, hidden_width),
      column(tensors, prefix + "column", 2 * state_width, hidden_width),
      update(tensors, prefix + "update", hidden_width, state_width),
      mix(tensors, prefix + "mix", state_width, state_width),
      back(tensors, prefix + "back", state_width, state_width),
      best(tensors, prefix + "best", state_width, state_width),
      attention(tensors, prefix + "attention", state_width),
      edge(tensors, prefix + "edge", state_width),
      track(tensors, prefix + "track", state_width) {}

SceneNetwork::SceneNetwork(const Tensors& tensors)
    : stem1(tensors, "scene.stem.0", TrackInputs::count, state_width),
      stem2(tensors, "scene.stem.1", state_width, state_width),
      context(tensors, "scene.context", state_width, state_width),
      nearest(tensors, "scene.nearest", SlotFits::membership_input_count, state_width),
      outlier(tensors, "scene.outlier", state_width) {
  for (Index round = 0; round < round_count; ++round)
    rounds.emplace_back(tensors, "scene.rounds." + std::to_string(round) + ".");
}

SceneInference::SceneInference(const PreferenceAnalysis& analysis, std::optional<Index> n_motions,
                               bool drop_tiny, const Model& model, const Execution& execution)
    : analysis_(analysis),
      network_(model.scene_network()),
      engine_(model, execution),
      execution_(execution),
      geometry_(std::make_shared<Geometry>(Geometry{{analysis, execution}, {}, {}})),
      stem_(stem(geometry_->inputs, analysis.sample())),
      pieces_(analysis.sample(), network_.outlier(stem_), n_motions, drop_tiny, execution),
      edges_(FloatMatrix::Zero(pieces_.size() * pieces_.size(), state_width)) {
  const TrackBatch& sample = analysis.sample();
  const IndexList &representatives = pieces_.representatives(),
                  all = numbers_below(sample.matches.size());
  geometry_->first = std::make_unique<SlotFits>(sample, pieces_.slots(), execution);
  const SlotFits* fits = geometry_->first.get();
  const Context of_all = context(*fits, sample, stem_, pieces_.represented());
  const Context of_representatives{of_all.nearest(representatives),
                                   rows_of<FloatMatrix>(of_all.states, representatives)};
  for (const Round& round : network_.rounds) {
    // Only the last round needs all tracks.
    const bool is_last = &round == &network_.rounds.back();
    const IndexList& tracks = is_last ? all : representatives;
    const Context& known = is_last ? of_all : of_representatives;
    const FloatMatrix inputs = fits->membership_inputs(sample, tracks);
    const FloatMatrix found = evidence(round, inputs, known);
    absorb(round, found, pieces_.represented()(tracks), fits->slot_inputs(n_motions));
    attend(round);
    const FloatMatrix logits = track_logits(round, found, known);
    if (is_last) {
      sample_logits_ = by_track(logits, inputs);
    } else {
      geometry_->last = std::make_unique<SlotFits>(sample, pieces_.slots(logits), execution);
      fits = geometry_->last.get();
    }
  }
}

Labeller SceneInference::labeller(const PreferenceAnalysis& analysis) const {
  std::shared_ptr<Geometry> geometry = geometry_;
  if (&analysis != &analysis_) {
    geometry = std::make_shared<Geometry>(Geometry{{analysis, execution_}, {}, {}});
    geometry->first =
        std::make_unique<SlotFits>(analysis.sample(), geometry_->first->slots(), execution_);
    geometry->last =
        std::make_unique<SlotFits>(analysis.sample(), geometry_->last->slots(), execution_);
  }
  return [this, geometry](const TrackBatch& batch) {
    if (&batch == &analysis_.sample()) return sample_logits_;
    const Index size = batch.matches.size();
    const Context known = context(*geometry->first, batch, stem(geometry->inputs, batch),
                                  Indices::Constant(size, -1));
    const FloatMatrix inputs = geometry->last->membership_inputs(batch, numbers_below(size));
    const Round& round = network_.rounds.back();
    return by_track(track_logits(round, evidence(round, inputs, known), known), inputs);
  };
}

FloatMatrix SceneInference::stem(const TrackInputs& inputs, const TrackBatch& batch) const {
  FloatMatrix states = engine_.relu(network_.stem2, engine_.relu(network_.stem1, inputs.of(batch)));
  check_finite(states, "labels");
  return states;
}

SceneInference::Context SceneInference::context(const SlotFits& first, const TrackBatch& batch,
                                                const FloatMatrix& stem,
                                                const Indices& known) const {
  auto [nearest, inputs] = first.nearest(batch, known);
  Context found{std::move(nearest), engine_.linear(network_.context, stem)};
  engine_.add(network_.nearest, inputs, found.states);
  return found;
}

// For each slot in turn, a state for each track.
FloatMatrix SceneInference::evidence(const Round& round, const FloatMatrix& inputs,
                                     const Context& context) const {
  const Index size = context.states.rows();
  FloatMatrix found(inputs.rows(), state_width);
  for (Index first = 0; first < inputs.rows(); first += size) {
    engine_.apply(round.evidence, inputs.middleRows(first, size), context.states.data(), true,
                  &found(first, 0));
  }
  return found;
}

// The edge from one slot to another takes the mean evidence of the other's representatives.
void SceneInference::absorb(const Round& round, const FloatMatrix& evidence,
                            const Indices& represented, const FloatMatrix& slot_inputs) {
  const Index slots = pieces_.size(), size = represented.size();
  const std::vector<IndexList> members = members_of(represented);
  const FloatMatrix own = engine_.relu(round.slot, slot_inputs);
  FloatMatrix pooled(edges_.rows(), state_width);
  for (Index slot = 0, edge = 0; slot < slots; ++slot) {
    for (const IndexList& tracks : members) {
      Eigen::Matrix<float, 1, state_width> sum = decltype(sum)::Zero();
      for (const Index track : tracks) sum += state(evidence, (slot * size) + track);
      state(pooled, edge) = sum * (1 / static_cast<float>(tracks.size()));
      state(edges_, edge++) += state(own, slot);
    }
  }
  engine_.add(round.pooled, pooled, edges_);
}

// An edge sees its reverse, and the edges that it would be with either end moved to similar slots.
void SceneInference::attend(const Round& round) {
  const Index slots = pieces_.size();
  FloatMatrix states = rms_normalised(edges_);
  FloatMatrix attention = round.attention(states).reshaped<Eigen::RowMajor>(slots, slots);
  for (auto row : attention.rowwise()) {
    row = (row.array() - row.maxCoeff()).max(-60.0F).exp();
    row /= row.sum();
  }
  FloatMatrix seen(edges_.rows(), 4 * state_width), summary(slots, 2 * state_width);
  seen.leftCols<state_width>() = states;
  for (Index slot = 0; slot < slots; ++slot) {
    const Index first = slot * slots;
    for (Index other = 0; other < slots; ++other)
      seen.block<1, state_width>(first + other, state_width) =
          state(states, (other * slots) + slot);
    engine_.native().multiply({attention.data(), slots, &states(slot, 0), slots * state_width,
                               &seen(slot, 2 * state_width), slots * seen.cols(), slots, slots,
                               state_width});
    engine_.native().multiply({attention.data(), slots, &states(first, 0), state_width,
                               &seen(first, 3 * state_width), seen.cols(), slots, slots,
                               state_width});
    summary.row(slot) << state(states, first + slot),
        states.middleRows(first, slots).colwise().mean();
  }
  const FloatMatrix rows = engine_.linear(round.row, summary),
                    columns = engine_.linear(round.column, summary);
  FloatMatrix hidden(edges_.rows(), hidden_width);
  for (Index slot = 0; slot < slots; ++slot)
    hidden.middleRows(slot * slots, slots) = columns.rowwise() + rows.row(slot);
  engine_.apply(round.hidden, seen, hidden.data(), true, hidden.data());
  engine_.add(round.update, hidden, edges_);

  states = rms_normalised(edges_);
  back_ = engine_.linear(round.back, states);
  const FloatMatrix directed = round.edge(states).reshaped(slots, slots);
  edge_logits_ = directed + directed.transpose();
  check_finite(edge_logits_, "labels");
}

// A row for each slot. Each track sees its best evidence, and the edge to its nearest piece.
FloatMatrix SceneInference::track_logits(const Round& round, const FloatMatrix& evidence,
                                         const Context& context) const {
  const Index slots = pieces_.size(), size = context.states.rows();
  FloatMatrix hidden = evidence.topRows(size), logits(slots, size);
  for (Index slot = 1; slot < slots; ++slot)
    hidden = hidden.cwiseMax(evidence.middleRows(slot * size, size));
  const FloatMatrix best = engine_.linear(round.best, hidden);
  for (Index slot = 0; slot < slots; ++slot) {
    for (Index i = 0; i < size; ++i)
      state(hidden, i) = state(best, i) + state(back_, (slot * slots) + context.nearest[i]);
    engine_.apply(round.mix, evidence.middleRows(slot * size, size), hidden.data(), true,
                  hidden.data());
    logits.row(slot) = round.track(hidden);
  }
  check_finite(logits, "labels");
  return logits;
}

}  // namespace trajkit::motion
