#include "routes/index/contents.hpp"

namespace trajkit {

Index RouteIndex::Contents::trajectory_of(Index bead) const {
  const std::uint32_t* ends = signposts.read(bead / index::beads_a_signpost, 2);
  Index low = ends[0];
  for (Index count = ends[1] - low + 1; count > 1; count -= count / 2) {
    const Index middle = low + (count / 2);
    low = index::first_bead(middle, offsets[middle]) <= bead ? middle : low;
  }
  return low;
}

index::Run RouteIndex::Contents::rows(Index trajectory) const {
  const Index* ends = offsets.read(trajectory, 2);
  if (ends[0] < 0 || ends[1] <= ends[0] || ends[1] > points.size / facts.dimensions) {
    offsets.refuse();
  }
  return {ends[0], ends[1] - ends[0]};
}

MatrixView RouteIndex::Contents::points_at(index::Run run) const {
  const MatrixView view(points.read(run.begin * facts.dimensions, run.count * facts.dimensions),
                        run.count, facts.dimensions);
  // A file may have been made to pass its checksums. This keeps the kernels finite.
  const bool sound = !points.pages || view.squaredNorm() < 1e120;
  if (!sound) points.refuse();
  return view;
}

}  // namespace trajkit
