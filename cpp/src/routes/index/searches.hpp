#pragma once

// The searches for candidates. None misses one that is within the limit. The first two may report
// one more than once, and their limit may fall as they go.

#include <functional>
#include <vector>

#include "core/parallel_for.hpp"
#include "routes/index/contents.hpp"
#include "routes/index/kernels/sketches.hpp"
#include "routes/index/query_sketch.hpp"
#include "routes/index/segment.hpp"

namespace trajkit::index {

/// The trajectories that are excluded from one query's results.
struct ExclusionFilter {
  Index itself = -1;
  Section<Index> groups = {};
  Index group = 0;
  /// Once enough are at no distance at all, a later one cannot displace any.
  Index last = max_count;
  /// If set, those that have one point here are excluded, whatever they have in the index searched.
  const Polylines* forward = nullptr;

  bool operator()(Index trajectory) const {
    return trajectory == itself || trajectory > last ||
           (groups.size > 0 && groups[trajectory] == group) ||
           (forward != nullptr && forward->rows(trajectory).count == 1);
  }
};

/// Trajectories of `shortest` to `longest` points, by their descriptors, the most promising first.
/// It can find those longer than the query only if their overhang has a weight.
/// `offer` gets each, and returns the limit from then on.
void search_descriptors(const Contents& contents, const std::vector<QuerySketch>& sketches,
                        Index shortest, Index longest, const ExclusionFilter& excluded,
                        double limit, const kernels::SketchKernels& kernels,
                        const std::function<double(Index trajectory)>& offer,
                        Checkpoint& checkpoint);

/// An offset of a trajectory at which the whole query may lie on it.
struct Window {
  Index trajectory;
  Range rows;
  Index offset;
};

/// Windows of trajectories of `shortest` points or more, which is at least the query's size, by
/// the blocks near one place of the query. Under `cbmed`, one of the two beside a real offset.
/// Returns false if it gave up, after about `budget` nanoseconds of work.
bool search_blocks(const Contents& contents, const QuerySketch& sketch, Index shortest,
                   double limit, double budget, const kernels::SketchKernels& kernels,
                   const std::function<double(const Window&)>& offer, Checkpoint& checkpoint);

/// The trajectories that may have a pass along the segment as they were given, in rising order.
std::vector<Index> search_near(const Contents& contents, const Segment& segment,
                               Checkpoint& checkpoint);

}  // namespace trajkit::index
