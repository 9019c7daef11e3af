#pragma once

// What an index holds, the same in memory and in its file. kernels/sketches.hpp defines descriptors
// and blocks. Any change here, or to its constants, needs a new version of the format.

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/parallel_for.hpp"
#include "routes/geometry/point.hpp"
#include "routes/index/kernels/sketches.hpp"
#include "routes/index/section.hpp"
#include "routes/index/tree.hpp"
#include "trajkit/route_index.hpp"
namespace trajkit::index {

/// Trajectories and blocks are numbered in 32 bits.
inline constexpr Index max_count = 0xffffffff;

/// The plane that sketches are drawn on. No two points are farther apart on it than in space, so a
/// cost there is a lower bound, whichever plane it is. A good one only makes the bounds tight.
struct Plane {
  std::array<double, 3> origin;
  std::array<std::array<double, 3>, 2> axes;  ///< at right angles, and of length 1 / `unit`
  double unit;

  /// No cost in floats can overflow within this many units. Clamping moves no points apart.
  static constexpr double reach = 1e9;

  /// Through the middle of a sample of the points, along their two widest axes.
  static Plane of(const Trajectories& set);

  /// A measured point of 2 or 3 coordinates.
  [[nodiscard]] Point<2> project(const double* point, Index dimensions) const {
    const double x = point[0] - origin[0];
    const double y = point[1] - origin[1];
    const double z = dimensions == 3 ? point[2] - origin[2] : 0;
    const auto along = [&](const std::array<double, 3>& axis) {
      return std::min(std::max((x * axis[0]) + (y * axis[1]) + (z * axis[2]), -reach), reach);
    };
    return {along(axes[0]), along(axes[1])};
  }
};

struct IndexMetadata {
  Index size;
  Index dimensions;
  Index frame;
  Index too_short;
  Index longest;  ///< the most points of one trajectory
  double step;    ///< or 0
  double longest_segment;
  /// On the plane: the quantisation step of the points within a block, and their largest error.
  double quantum;
  double quantisation_error;
  Plane plane;
};

struct Descriptor {
  std::array<float, kernels::descriptor_floats> key_points;
  std::uint32_t size;
  std::uint32_t trajectory;
  Index first_row;
};

/// The points that quarter k of a trajectory averages. Under four points, quarters share them.
inline Range quarter_of(Index size, int k) {
  const Index begin = k * size / kernels::quarters;
  return {begin, std::max<Index>(((k + 1) * size / kernels::quarters) - begin, 1)};
}

/// The trajectories in one range of sizes, which have a tree of their own.
struct Band {
  Index shortest, longest;
  Index first_descriptor, count;
  Index first_box;
};

using kernels::Block;

/// No point is farther from the mean of its block than this many of the longest segment.
inline constexpr double block_radius = 0.5 * (kernels::block_points - 1);

/// The mean and the slope of four points, scaled so that four times the squared distance between
/// two keys is at most the cost between their points.
using BlockKey = std::array<float, 4>;

/// Sums that are in proportion to the slope, and the factor that makes them part of a key.
template <class T>
auto moment_of(const T* values) {
  return (3 * (values[3] - values[0])) + (values[2] - values[1]);
}
inline constexpr float per_moment = 0.11180339F;  // 1 / sqrt(80)

inline BlockKey key_of(const Block& block, float quantum) {
  return {block.x, block.y, per_moment * quantum * static_cast<float>(moment_of(block.dx)),
          per_moment * quantum * static_cast<float>(moment_of(block.dy))};
}

/// Blocks lie in the order of the points, the last of a trajectory holding what is left. This
/// formula leaves room for each trajectory's, and needs no table.
inline Index first_block(Index trajectory, Index first_row) {
  return (first_row / kernels::block_points) + trajectory;
}

inline constexpr Index blocks_per_skip = 64;

using DescriptorTree = Tree<8, 4>;
using DescriptorBox = Box<kernels::descriptor_floats>;
using BlockTree = Tree<32, 8>;
using BlockBox = Box<4>;

// Orders in which the items under one node of a tree lie close together.

/// A k-d tree order: splits the descriptors on the coordinate of largest variance, at the borders
/// of `DescriptorTree`'s nodes.
void order_descriptors(Descriptor* descriptors, Index count, Checkpoint& checkpoint);

struct PlacedBlock {
  BlockKey key;
  std::uint32_t place;
};

/// A Z-order on a grid that is made finer wherever blocks crowd. `spare` has room for as many.
void order_blocks(PlacedBlock* blocks, PlacedBlock* spare, Index count, const Execution& execution);

/// A set of trajectories, in memory or in a file.
struct Polylines {
  Section<Index> offsets;
  Section<double> points;
  Section<double> times;
  Index dimensions = 2;

  /// It borrows the set's memory.
  static Polylines of(const Trajectories& set);

  /// The rows of a trajectory among the points and times.
  [[nodiscard]] Range rows(Index trajectory) const;
  [[nodiscard]] MatrixView points_at(Range run) const;
  /// Null if there are none.
  [[nodiscard]] const double* times_at(Range run) const;
  [[nodiscard]] Trajectories take(const IndicesView& indices, Frame frame,
                                  std::optional<double> step, const Execution& execution) const;
};

}  // namespace trajkit::index

namespace trajkit {

/// Its own polylines are the resampled ones.
struct RouteIndex::Contents : index::Polylines {
  index::IndexMetadata metadata{};
  index::Section<index::Band> bands;
  index::Section<index::Descriptor> descriptors;
  index::Section<index::DescriptorBox> descriptor_boxes;
  index::Section<index::Block> blocks;
  /// Indices into `blocks`, in the order of their tree.
  index::Section<std::uint32_t> block_order;
  index::Section<index::BlockBox> block_boxes;
  /// The trajectory of each `blocks_per_skip`-th block, and then the last.
  index::Section<std::uint32_t> skip_table;
  index::Section<char> description;
  index::Section<char> ids;
  /// The trajectories before resampling. Empty if the index did not resample them.
  index::Polylines given;
  /// It is from a file of version 1, which has no `given` either way.
  bool from_version_1 = false;
  /// They keep the memory of the sections alive.
  std::vector<std::shared_ptr<const void>> owners;

  static constexpr int sections = 15;

  /// In the order of the file.
  template <class Self, class Visit>
  static void each_section(Self& self, Visit visit) {
    const auto each = [&](auto&... section) { (visit(section), ...); };
    each(self.offsets, self.points, self.times, self.bands, self.descriptors, self.descriptor_boxes,
         self.blocks, self.block_order, self.block_boxes, self.skip_table, self.description,
         self.ids, self.given.offsets, self.given.points, self.given.times);
  }

  [[nodiscard]] Frame frame() const { return static_cast<Frame>(metadata.frame); }
  [[nodiscard]] std::optional<double> step() const {
    return metadata.step > 0 ? std::optional(metadata.step) : std::nullopt;
  }

  [[nodiscard]] const index::Band& band(Index i) const;
  [[nodiscard]] Index trajectory_of(Index block) const;
  [[nodiscard]] bool has_given() const { return given.offsets.size > 0; }
  [[nodiscard]] const index::Polylines& as_given() const { return has_given() ? given : *this; }

  /// The index of the backward SITs of `given`. It is built when it is first needed.
  [[nodiscard]] const Contents& backward(const Execution& execution) const;

 private:
  struct Backward {
    std::mutex mutex;
    std::shared_ptr<const Contents> contents;
  };
  std::shared_ptr<Backward> backward_ = std::make_shared<Backward>();
};

namespace index {

using Contents = RouteIndex::Contents;

/// Of a set that is at its step already, and of what it was resampled from. It borrows what they
/// do.
Contents build(const Trajectories& set, const std::optional<Trajectories>& given,
               const Execution& execution);

}  // namespace index
}  // namespace trajkit
