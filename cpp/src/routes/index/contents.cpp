#include "routes/index/contents.hpp"

#include "core/index_list.hpp"
#include "routes/measures/prepare.hpp"
namespace trajkit {

const index::Band& RouteIndex::Contents::band(Index i) const {
  const index::Band& found = bands[i];
  const auto within = [](Index value, Index low, Index high) {
    return low <= value && value <= high;
  };
  const bool valid = within(found.shortest, 1, found.longest) &&
                     found.longest <= metadata.longest && within(found.count, 1, metadata.size) &&
                     within(found.first_descriptor, 0, metadata.size - found.count) &&
                     within(found.first_box, 0, descriptor_boxes.size);
  if (!valid) bands.refuse();
  return found;
}

Index RouteIndex::Contents::trajectory_of(Index block) const {
  const std::uint32_t* ends = skip_table.read(block / index::blocks_per_skip, 2);
  Index low = ends[0];
  for (Index count = ends[1] - low + 1; count > 1; count -= count / 2) {
    const Index middle = low + (count / 2);
    low = index::first_block(middle, offsets[middle]) <= block ? middle : low;
  }
  return low;
}

const RouteIndex::Contents& RouteIndex::Contents::backward(const Execution& execution) const {
  const std::scoped_lock lock(backward_->mutex);
  if (!backward_->contents) {
    const IndexList all = numbers_below(metadata.size);
    const IndicesView view(all.data(), metadata.size);
    const Trajectories set =
        resample_backward(given.take(view, frame(), std::nullopt, execution),
                          take(view, frame(), step(), execution), Metric::pbmed, execution);
    backward_->contents = std::make_shared<const Contents>(index::build(set, {}, execution));
  }
  return *backward_->contents;
}

}  // namespace trajkit
