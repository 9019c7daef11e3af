#include "motion/windows.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

#include "motion/background.hpp"
#include "motion/stages.hpp"

namespace trajkit::motion {
namespace {

// A window of an array is about a second of video, or this many lifetimes of the median track.
constexpr Index shortest_window = 24, window_lifetimes = 2;
// Up to an eighth of the tracks outlast a cut by chance, and a quarter a hard jolt of the camera.
constexpr double max_share_across_cut = 1.0 / 6;

bool is_cut(const Indices& before, const Indices& after) {
  IndexList both;
  std::set_intersection(before.begin(), before.end(), after.begin(), after.end(),
                        std::back_inserter(both));
  return static_cast<double>(both.size()) <
         max_share_across_cut * static_cast<double>(before.size());
}

/// Of a window's tracks, which may all be too brief.
Segmentation segment_window(const Matrix& tracks, const IndexList& have_moved,
                            SegmentOptions options, const Execution& execution) {
  const Index usable = (tracks.array().isFinite().rowwise().count() >= 2 * frames_to_embed).count();
  if (usable == 0) return {Indices::Constant(tracks.rows(), -1), Vector::Zero(tracks.rows())};
  if (options.n_motions) options.n_motions = std::min(*options.n_motions, usable);
  const Scene scene(tracks, frames_to_embed, execution);
  Segmentation found = segment_at_once(scene, options, execution);
  find_background(scene, found.labels, have_moved);
  if (!options.n_motions) absorb_dynamic_background(scene, found.labels);
  return found;
}

/// The places among `frames` of the first that sees a track, and of the one after the last.
std::pair<Index, Index> life_of(const Scene& scene, Index track, const IndexList& frames) {
  const auto sees = [&](Index frame) { return scene.seen(track, frame); };
  return {std::find_if(frames.begin(), frames.end(), sees) - frames.begin(),
          frames.rend() - std::find_if(frames.rbegin(), frames.rend(), sees)};
}

}  // namespace

std::optional<Window> WindowSegmenter::push(Indices ids, Track points, const Execution& execution) {
  std::optional<Window> last_of_shot;
  if (!held_.empty() && is_cut(held_.back().ids, ids)) {
    last_of_shot = finish(execution);
    held_.clear();
    start_ = done_;
    linker_.forget();
  }
  held_.push_back({std::move(ids), std::move(points)});
  const Index hop = length_ / 2;
  if (static_cast<Index>(held_.size()) < length_ + hop) return last_of_shot;
  Window window = label(length_, start_ + ((length_ + hop) / 2), execution);
  held_.erase(held_.begin(), held_.begin() + hop);
  start_ += hop;
  return window;
}

Window WindowSegmenter::finish(const Execution& execution) {
  const auto count = static_cast<Index>(held_.size());
  return label(count, start_ + count, execution);
}

Window WindowSegmenter::label(Index count, Index stop, const Execution& execution) {
  IndexList all;
  for (Index frame = 0; frame < count; ++frame)
    all.insert(all.end(), held_[frame].ids.begin(), held_[frame].ids.end());
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  Matrix tracks = Matrix::Constant(size_of(all), 2 * count, NAN);
  for (Index frame = 0; frame < count; ++frame) {
    const auto& [ids, points] = held_[frame];
    for (Index i = 0; i < ids.size(); ++i) {
      const Index row = std::lower_bound(all.begin(), all.end(), ids[i]) - all.begin();
      tracks.block<1, 2>(row, 2 * frame) = points.row(i);
    }
  }
  const Indices ids = Indices::Map(all.data(), size_of(all));
  Segmentation found = segment_window(tracks, linker_.have_moved(ids), options_, execution);
  if (!all.empty()) found.labels = linker_.link(ids, found.labels);

  const Index first = std::exchange(done_, stop);
  const auto own = tracks.middleCols(2 * (first - start_), 2 * (stop - first));
  IndexList seen;
  for (Index row = 0; row < own.rows(); ++row) {
    if (own.row(row).array().isFinite().any()) seen.push_back(row);
  }
  return {
      first, ids(seen), rows_of<Matrix>(own, seen), {found.labels(seen), found.confidence(seen)}};
}

std::optional<Segmentation> segment_in_windows(const Scene& scene, const IndexList& usable,
                                               const SegmentOptions& options,
                                               const Execution& execution) {
  const IndexList frames = scene.frames_that_see(usable);
  std::vector<std::pair<Index, Index>> lives;
  IndexList lifetimes;
  for (const Index track : usable) {
    const auto [first, stop] = lives.emplace_back(life_of(scene, track, frames));
    lifetimes.push_back(stop - first);
  }
  const Index length = std::max(
      shortest_window, window_lifetimes * value_at_rank(lifetimes, size_of(lifetimes) / 2));
  if (size_of(frames) < length + (length / 2)) return std::nullopt;

  struct Votes {
    double points = 0, confidence = 0;
  };
  std::map<std::pair<Index, Index>, Votes> votes;  // for a track and a label
  const auto count_votes = [&](const Window& window) {
    for (Index i = 0; i < window.ids.size(); ++i) {
      const double points = window.tracks.row(i).array().isFinite().cast<double>().sum() / 2;
      Votes& its = votes[{window.ids[i], window.found.labels[i]}];
      its.points += points;
      its.confidence += points * window.found.confidence[i];
    }
  };
  WindowSegmenter segmenter(length, options);
  run_serially("segmenting", execution, [&](Checkpoint& checkpoint) {
    for (Index place = 0; place < size_of(frames); ++place) {
      // With those that are hidden for now, so that a brief occlusion of all is no cut.
      IndexList alive;
      for (Index i = 0; i < size_of(usable); ++i) {
        if (lives[i].first <= place && place < lives[i].second) alive.push_back(usable[i]);
      }
      const Indices ids = Indices::Map(alive.data(), size_of(alive));
      const Track points = scene.tracks().middleCols<2>(2 * frames[place])(ids, Eigen::all);
      if (const auto window = segmenter.push(ids, points, execution)) count_votes(*window);
      checkpoint.spend(Checkpoint::interval);
    }
  });
  count_votes(segmenter.finish(execution));

  Segmentation found{Indices::Constant(scene.size(), -1), Vector::Zero(scene.size())};
  Vector most = Vector::Zero(scene.size());
  for (const auto& [key, its] : votes) {
    const auto [track, label] = key;
    if (its.points <= most[track]) continue;
    most[track] = its.points;
    found.labels[track] = label;
    found.confidence[track] = its.confidence / static_cast<double>(scene.seen_frames(track));
  }
  number_bodies(found.labels);
  return found;
}

}  // namespace trajkit::motion
