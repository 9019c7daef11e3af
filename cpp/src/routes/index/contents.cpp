#include "routes/index/contents.hpp"

namespace trajkit {

const index::Band& RouteIndex::Contents::band(Index i) const {
  const index::Band& found = bands[i];
  const auto within = [](Index value, Index low, Index high) {
    return low <= value && value <= high;
  };
  const bool sound = within(found.shortest, 1, found.longest) && found.longest <= facts.longest &&
                     within(found.count, 1, facts.size) &&
                     within(found.first_outline, 0, facts.size - found.count) &&
                     within(found.first_box, 0, outline_boxes.size);
  if (!sound) bands.refuse();
  return found;
}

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
