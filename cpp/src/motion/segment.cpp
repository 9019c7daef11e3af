#include "trajkit/motion/segment.hpp"

#include <algorithm>
#include <random>
#include <stdexcept>
#include <string>

#include "motion/count.hpp"
#include "motion/scene.hpp"
#include "motion/stages.hpp"
#include "motion/ward.hpp"
#include "motion/whitening.hpp"

namespace trajkit::motion {
namespace {

using Members = std::vector<Index>;

// Ward's method takes 36 MB for this many, and grows with the square.
constexpr Index most_grouped = 3000;

void check_count(Index n_motions, Index usable) {
  if (n_motions < 1) {
    throw std::invalid_argument("n_motions is " + std::to_string(n_motions) +
                                "; it must be at least 1");
  }
  if (usable == 0) throw std::invalid_argument("no track is seen in two frames or more");
  if (n_motions > usable) {
    throw std::invalid_argument("n_motions is " + std::to_string(n_motions) + ", but only " +
                                std::to_string(usable) + " tracks are seen in two frames or more");
  }
  if (n_motions > most_grouped) {
    throw std::invalid_argument("n_motions is " + std::to_string(n_motions) + "; the limit is " +
                                std::to_string(most_grouped));
  }
}

/// The same on every platform, which `std::sample` is not.
Members sample_of(Members tracks) {
  const auto size = static_cast<Index>(tracks.size());
  if (size <= most_grouped) return tracks;
  std::mt19937_64 random;  // NOLINT(bugprone-random-generator-seed): results must repeat
  for (Index i = 0; i < most_grouped; ++i)
    std::swap(tracks[i], tracks[i + (random() % (size - i))]);
  tracks.resize(most_grouped);
  return tracks;
}

/// The tracks of each label, the largest group first.
std::vector<Members> groups_of(const Members& tracks, const Indices& labels) {
  std::vector<Members> groups(labels.maxCoeff() + 1);
  for (Index i = 0; i < labels.size(); ++i) groups[labels[i]].push_back(tracks[i]);
  std::sort(groups.begin(), groups.end(), [](const Members& a, const Members& b) {
    return a.size() != b.size() ? a.size() > b.size() : a < b;
  });
  return groups;
}

}  // namespace

Indices segment(const Tracks& tracks, std::optional<Index> n_motions, const Model& model,
                const Execution& execution) {
  const Scene scene(tracks, frames_to_fit, execution);
  Members usable;
  Index seen = 0;
  for (Index track = 0; track < scene.size(); ++track) {
    if (scene.seen_frames(track) < frames_to_embed) continue;
    usable.push_back(track);
    seen += scene.seen_frames(track);
  }
  check_count(n_motions.value_or(1), static_cast<Index>(usable.size()));

  const FloatMatrix features = embed(scene, model, execution);
  const Members sample = sample_of(usable);
  auto sampled = rows_of<FloatMatrix>(features, sample);
  const auto points = static_cast<double>(usable.size() * scene.frames());
  const Whitening whiten(sampled, 1 - (static_cast<double>(seen) / points), execution);
  sampled = whiten(sampled);
  const Ward ward(sampled, execution);
  const Indices cut =
      ward.cut(n_motions ? *n_motions : count_motions(scene, sample, ward, model, execution));

  Indices labels = Indices::Constant(scene.size(), -1);
  if (sample.size() < usable.size()) {
    labels(usable) =
        cut(nearest_rows(whiten(rows_of<FloatMatrix>(features, usable)), sampled, execution));
  }
  labels(sample) = cut;
  Index label = 0;
  for (const Members& group : groups_of(usable, labels(usable))) labels(group).setConstant(label++);
  return labels;
}

}  // namespace trajkit::motion
