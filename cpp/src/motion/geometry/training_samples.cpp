
#include <optional>

#include "motion/geometry/pipeline.hpp"
#include "motion/network/runs.hpp"
#include "motion/random.hpp"

namespace trajkit::motion {
namespace {

constexpr float oracle_logit = 8;
// The logits of right merges are shifted by up to this much, to vary the order of merging.
constexpr double max_logit_jitter = 2.5;

/// A `Classifier` that records what it is asked.
class SampleCollector {
 public:
  SampleCollector(const Eigen::Ref<const Indices>& truth, const ClassifierWeights* weights,
                  std::uint64_t seed, const Execution& execution)
      : truth_(truth),
        weights_(weights),
        execution_(execution),
        jitter_(static_cast<float>(max_logit_jitter * ((2 * Random(~seed).uniform()) - 1))) {}

  Eigen::VectorXf operator()(ClassifierTask task, const FloatMatrix& inputs,
                             const std::function<TrackSets(Index)>& tracks_of) {
    inputs_[task].insert(inputs_[task].end(), inputs.data(), inputs.data() + inputs.size());
    Eigen::VectorXf logits =
        weights_ ? weights_->predict(task, inputs, execution_) : Eigen::VectorXf(inputs.rows());
    for (Index row = 0; row < inputs.rows(); ++row) {
      const TrackSets sets = tracks_of(row);
      const Index first = record(task, sets[0]), second = record(task, sets[1]);
      const bool yes = task == outlier_task ? first < 0 : first >= 0 && first == second;
      if (!weights_) logits[row] = yes ? oracle_logit : -oracle_logit;
      logits_[task].push_back(logits[row]);
      if (task == merge_task)
        logits[row] = yes ? std::max((weights_ ? logits[row] : oracle_logit / 2) + jitter_, 0.0F)
                          : -oracle_logit;
    }
    return logits;
  }

  [[nodiscard]] TrainingSamples samples(ClassifierTask task) const {
    const Index rows = size_of(track_sets_[task]) / 6;
    return {FloatMatrix::Map(inputs_[task].data(), rows, mlp_shapes[task].inputs),
            Eigen::VectorXf::Map(logits_[task].data(), rows),
            decltype(TrainingSamples::track_sets)::Map(track_sets_[task].data(), rows, 6)};
  }

 private:
  /// Returns the commonest label.
  Index record(ClassifierTask task, const IndexList& tracks) {
    Indices votes = Indices::Zero(labels_);
    for (const Index track : tracks) ++votes[truth_[track] + 1];
    Index label = 0;
    votes.maxCoeff(&label);
    track_sets_[task].insert(track_sets_[task].end(),
                             {label - 1, size_of(tracks), tracks.empty() ? -1 : tracks[0]});
    return label - 1;
  }

  const Eigen::Ref<const Indices>& truth_;
  const ClassifierWeights* weights_;
  const Execution& execution_;
  Index labels_ = truth_.maxCoeff() + 2;
  float jitter_;
  std::array<std::vector<float>, task_count> inputs_, logits_;
  std::array<IndexList, task_count> track_sets_;
};

}  // namespace

std::array<TrainingSamples, task_count> collect_training_samples(
    const Tracks& tracks, const Eigen::Ref<const Indices>& truth, const ClassifierWeights* weights,
    std::uint64_t seed, const Execution& execution) {
  Execution serial = execution;
  serial.threads = 1;
  const std::optional<Matrix> bridged =
      bridged_if_flickering(Scene(tracks, frames_to_embed, serial));
  const Scene scene(bridged ? Tracks(*bridged) : tracks, frames_to_embed, serial);
  scene.check_labels(truth);
  SampleCollector collector(truth, weights, seed, serial);
  segment_with_classifier(scene, scene.usable_tracks(), {std::nullopt, seed}, std::ref(collector),
                          1, serial);
  return {collector.samples(outlier_task), collector.samples(merge_task),
          collector.samples(assignment_task)};
}

}  // namespace trajkit::motion
