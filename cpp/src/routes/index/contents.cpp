#include "routes/index/contents.hpp"

#include <numeric>

#include "routes/measures/backward.hpp"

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

const RouteIndex::Contents& RouteIndex::Contents::backward(const Execution& execution) const {
  const std::scoped_lock lock(backward_->mutex);
  if (!backward_->contents) {
    Indices all(facts.size);
    std::iota(all.begin(), all.end(), 0);
    const IndicesView view(all.data(), all.size());
    const Trajectories set =
        resample_backward(given.take(view, frame(), std::nullopt, execution),
                          take(view, frame(), step(), execution), Metric::pbmed, execution);
    backward_->contents = std::make_shared<const Contents>(index::build(set, {}, execution));
  }
  return *backward_->contents;
}

}  // namespace trajkit
