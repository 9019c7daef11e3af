#pragma once

// What an index holds, the same in memory and in its file. Any change here, or to the constants of
// kernels/sketches.hpp, needs a new version of the format.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "kernels/sketches.hpp"
#include "routes/index/plane.hpp"
#include "routes/index/section.hpp"
#include "routes/index/tree.hpp"
#include "trajkit/route_index.hpp"

namespace trajkit::index {

/// Trajectories and beads are numbered in 32 bits.
inline constexpr Index max_count = 0xffffffff;

struct Facts {
  Index size;
  Index dimensions;
  Index frame;
  Index too_short;
  Index longest;  ///< the most points of one trajectory
  double step;    ///< or 0
  double longest_segment;
  Plane plane;
};

struct Outline {
  std::array<float, kernels::outline_floats> marks;
  std::uint32_t size;
  std::uint32_t trajectory;
  Index first_row;
};

/// The points that quarter k of a trajectory averages. Under four points, quarters share them.
inline Run quarter_of(Index size, int k) {
  const Index begin = k * size / kernels::quarters;
  return {begin, std::max<Index>(((k + 1) * size / kernels::quarters) - begin, 1)};
}

/// Trajectories of about one size, with a tree of their own.
struct Band {
  Index shortest, longest;
  Index first_outline, count;
  Index first_box;
};

using Bead = std::array<float, 2>;

/// Beads lie in the order of the points, the last of a trajectory being the mean of what is left.
/// This leaves room for each trajectory's, and needs no table.
inline Index first_bead(Index trajectory, Index first_row) {
  return (first_row / kernels::bead_points) + trajectory;
}

using OutlineTree = Tree<8, 4>;
using OutlineBox = Box<kernels::outline_floats>;
using BeadTree = Tree<32, 8>;
using BeadBox = Box<2>;

}  // namespace trajkit::index

namespace trajkit {

struct RouteIndex::Contents {
  index::Facts facts{};
  index::Section<Index> offsets;
  index::Section<double> points;
  index::Section<double> times;
  index::Section<index::Band> bands;
  index::Section<index::Outline> outlines;
  index::Section<index::OutlineBox> outline_boxes;
  index::Section<index::Bead> beads;
  /// The places in `beads`, in the order of their tree.
  index::Section<std::uint32_t> bead_order;
  index::Section<index::BeadBox> bead_boxes;
  index::Section<char> description;
  index::Section<char> ids;
  std::shared_ptr<const void> owner;

  static constexpr int sections = 11;

  /// In the order of the file.
  template <class Self, class Visit>
  static void each_section(Self& self, Visit visit) {
    const auto each = [&](auto&... section) { (visit(section), ...); };
    each(self.offsets, self.points, self.times, self.bands, self.outlines, self.outline_boxes,
         self.beads, self.bead_order, self.bead_boxes, self.description, self.ids);
  }

  [[nodiscard]] Frame frame() const { return static_cast<Frame>(facts.frame); }
  [[nodiscard]] std::optional<double> step() const {
    return facts.step > 0 ? std::optional(facts.step) : std::nullopt;
  }

  /// The rows of a trajectory among the points and times.
  [[nodiscard]] index::Run rows(Index trajectory) const;
  /// Those points, as they were resampled.
  [[nodiscard]] MatrixView points_at(index::Run run) const;
};

namespace index {

using Contents = RouteIndex::Contents;

/// Of a set that is at its step already.
std::shared_ptr<const Contents> build(const Trajectories& set, const Execution& execution);

}  // namespace index
}  // namespace trajkit
