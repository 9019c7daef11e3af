#include "motion/geometry/lessons.hpp"

#include <optional>

#include "motion/geometry/group.hpp"
#include "motion/random.hpp"

namespace trajkit::motion {
namespace {

constexpr float certain = 8;
// A right merge is hurried or held back by up to this much, to meet pairs in many orders.
constexpr double most_nudge = 2.5;

class Teacher : public Advisor {
 public:
  Teacher(const Eigen::Ref<const Indices>& truth, const JudgeWeights* weights, std::uint64_t seed,
          const Execution& execution)
      : truth_(truth),
        nudge_(static_cast<float>(most_nudge * ((2 * Random(~seed).uniform()) - 1))) {
    if (weights != nullptr) judge_.emplace(*weights, execution);
  }

  [[nodiscard]] Eigen::VectorXf answer(
      Question question, const FloatMatrix& inputs,
      const std::function<Subject(Index)>& subject) const override {
    inputs_[question].insert(inputs_[question].end(), inputs.data(), inputs.data() + inputs.size());
    Eigen::VectorXf logits =
        judge_ ? judge_->answer(question, inputs, subject) : Eigen::VectorXf(inputs.rows());
    for (Index row = 0; row < inputs.rows(); ++row) {
      const Subject sets = subject(row);
      const Index first = note(question, sets[0]), second = note(question, sets[1]);
      const bool yes = question == is_stray ? first < 0 : first >= 0 && first == second;
      if (!judge_) logits[row] = yes ? certain : -certain;
      logits_[question].push_back(logits[row]);
      if (question == are_one)
        logits[row] =
            yes ? std::max((judge_ ? logits[row] : certain / 2) + nudge_, 0.0F) : -certain;
    }
    return logits;
  }

  [[nodiscard]] Lesson lesson(Question question) const {
    const Index rows = size_of(subjects_[question]) / 6;
    return {FloatMatrix::Map(inputs_[question].data(), rows, shapes[question].inputs),
            Eigen::VectorXf::Map(logits_[question].data(), rows),
            decltype(Lesson::subjects)::Map(subjects_[question].data(), rows, 6)};
  }

 private:
  /// Returns the commonest label.
  Index note(Question question, const Members& tracks) const {
    Indices votes = Indices::Zero(labels_);
    for (const Index track : tracks) ++votes[truth_[track] + 1];
    Index label = 0;
    votes.maxCoeff(&label);
    subjects_[question].insert(subjects_[question].end(),
                               {label - 1, size_of(tracks), tracks.empty() ? -1 : tracks[0]});
    return label - 1;
  }

  const Eigen::Ref<const Indices>& truth_;
  Index labels_ = truth_.maxCoeff() + 2;
  float nudge_;
  std::optional<Judge> judge_;
  mutable std::array<std::vector<float>, question_count> inputs_, logits_;
  mutable std::array<Members, question_count> subjects_;
};

}  // namespace

std::array<Lesson, question_count> take_lessons(const Tracks& tracks,
                                                const Eigen::Ref<const Indices>& truth,
                                                const JudgeWeights* weights, std::uint64_t seed,
                                                const Execution& execution) {
  Execution serial = execution;
  serial.threads = 1;
  const Scene scene(tracks, frames_to_fit, serial);
  scene.check_labels(truth);
  const Teacher teacher(truth, weights, seed, serial);
  group_with_advice(scene, scene.usable_tracks(), {std::nullopt, seed}, teacher, 1, serial);
  return {teacher.lesson(is_stray), teacher.lesson(are_one), teacher.lesson(belongs_to)};
}

}  // namespace trajkit::motion
