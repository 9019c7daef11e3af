#include "motion/background.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <bitset>

#include "core/index_list.hpp"

namespace trajkit::motion {
namespace {

// Chosen on synthetic scenes, the `tune` halves and DAVIS.
constexpr int grid = 12, border_frames = 6;
constexpr double border_power = 6, moved_penalty = 3;
// Of a distance from the centre in scene units. Only a wild point is farther.
constexpr double max_square = 25;
// These were chosen on DAVIS. A motion is not rigid if its tracks stray from it by this share of
// its speed. It is slow below this share of the main body's speed, and a track below its motion's.
constexpr float max_rigid_stray = 0.25, slow_share = 0.5, slow_track_share = 0.4F;

/// For each motion, the cells of a grid over the picture that hold any of its tracks, summed over
/// some frames. A cell counts for far more the nearer it is to the border.
Vector border_shares(const Scene& scene, const Indices& labels) {
  const auto for_each_point = [&](Index frame, const auto& use) {
    for (Index track = 0; track < scene.size(); ++track) {
      const Eigen::Array2d point = scene.to_units(scene.pixels(track).row(frame));
      if (labels[track] >= 0 && point.square().sum() < max_square) use(labels[track], point);
    }
  };
  const IndexList frames = scene.frames_that_see(numbers_below(scene.size()));
  const Index stride = 1 + (size_of(frames) / border_frames);
  Eigen::Array2d low = Eigen::Array2d::Constant(INFINITY), high = -low;
  for (Index i = 0; i < size_of(frames); i += stride) {
    for_each_point(frames[i], [&](Index, const Eigen::Array2d& point) {
      low = low.min(point);
      high = high.max(point);
    });
  }
  const Eigen::Array2d scale = grid / (high - low + 1e-9);
  Vector shares = Vector::Zero(labels.maxCoeff() + 1);
  for (Index i = 0; i < size_of(frames); i += stride) {
    std::vector<std::bitset<grid * grid>> held(shares.size());
    for_each_point(frames[i], [&](Index label, const Eigen::Array2d& point) {
      const Eigen::Array2i cell = ((point - low) * scale).cast<int>();
      auto is_held = held[label][(cell[0] * grid) + cell[1]];
      if (!is_held)
        shares[label] += std::pow(((2 * cell) + 1 - grid).abs().maxCoeff(), border_power);
      is_held = true;
    });
  }
  return shares;
}

/// For each of the tracks, the length of its mean step less that of a flow that is fitted to the
/// group in each frame. The flow is quadratic in the position, like that of a plane.
Eigen::VectorXf speeds_against(const Scene& scene, const IndexList& group,
                               const IndexList& tracks) {
  using Terms = Eigen::Matrix<double, 1, 6>;
  Track sums = Track::Zero(size_of(tracks), 2);
  Vector counts = Vector::Constant(sums.rows(), 1e-9);
  for (Index frame = 0; frame + 1 < scene.frames(); ++frame) {
    const auto for_each_step = [&](const IndexList& some, const auto& use) {
      for (Index i = 0; i < size_of(some); ++i) {
        const Eigen::RowVector2d from = scene.to_units(scene.pixels(some[i]).row(frame)),
                                 step = scene.to_units(scene.pixels(some[i]).row(frame + 1)) - from;
        const double x = from[0], y = from[1];
        if (!step.hasNaN()) use(i, Terms{1, x, y, x * x, x * y, y * y}, step);
      }
    };
    // The ridge keeps the flow of a small body nearly affine.
    Eigen::Matrix<double, 6, 6> gram = Terms{1e-6, 1e-3, 1e-3, 0.1, 0.1, 0.1}.asDiagonal();
    Eigen::Matrix<double, 6, 2> flow = decltype(flow)::Zero();
    for_each_step(group, [&](Index, const Terms& terms, const Eigen::RowVector2d& step) {
      gram += terms.transpose() * terms;
      flow += terms.transpose() * step;
    });
    flow = gram.llt().solve(flow);
    for_each_step(tracks, [&](Index i, const Terms& terms, const Eigen::RowVector2d& step) {
      sums.row(i) += step - (terms * flow);
      ++counts[i];
    });
  }
  return sums.rowwise().norm().cwiseQuotient(counts).cast<float>();
}

}  // namespace

void find_background(const Scene& scene, Indices& labels, const IndexList& have_moved) {
  const std::vector<IndexList> groups = members_of(labels);
  if (groups.size() < 2) return;
  Eigen::ArrayXd moved = Eigen::ArrayXd::Zero(size_of(groups));
  for (const Index track : have_moved) {
    const Index label = labels[track];
    if (label >= 0) moved[label] += 1 / static_cast<double>(groups[label].size());
  }
  Index background = 0;
  (border_shares(scene, labels).array() / (1 + (moved_penalty * moved))).maxCoeff(&background);
  labels(groups[0]).setConstant(background);
  labels(groups[background]).setZero();
  number_bodies(labels);
}

void number_bodies(Indices& labels) {
  std::vector<IndexList> groups = members_of(labels);
  if (groups.empty()) return;
  std::sort(groups.begin() + 1, groups.end(), [](const IndexList& a, const IndexList& b) {
    return a.size() != b.size() ? a.size() > b.size() : a < b;
  });
  Index label = 0;
  for (const IndexList& group : groups) {
    if (!group.empty()) labels(group).setConstant(label++);
  }
}

void absorb_dynamic_background(const Scene& scene, Indices& labels) {
  const std::vector<IndexList> groups = members_of(labels);
  if (groups.size() < 2) return;
  const Eigen::VectorXf speeds = speeds_against(scene, groups[0], numbers_below(scene.size()));
  float main_speed = 0, most = 0;
  for (Index motion = 1; motion < size_of(groups); ++motion) {
    float points = 0;
    for (const Index track : groups[motion]) points += static_cast<float>(scene.seen_frames(track));
    const float speed = median(speeds(groups[motion]));
    if (speed * std::sqrt(points) > most) main_speed = speed;
    most = std::max(most, speed * std::sqrt(points));
  }
  for (Index motion = 1; motion < size_of(groups); ++motion) {
    const IndexList& group = groups[motion];
    const float speed = median(speeds(group));
    if (median(speeds_against(scene, group, group)) < max_rigid_stray * speed) continue;
    for (const Index track : group) {
      if (speed < slow_share * main_speed || speeds[track] < slow_track_share * speed)
        labels[track] = 0;
    }
  }
  number_bodies(labels);
}

}  // namespace trajkit::motion
