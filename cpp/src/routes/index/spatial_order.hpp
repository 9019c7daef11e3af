#pragma once

// Orders in which the items under one node of a tree lie close together.

#include <cstdint>

#include "core/parallel_for.hpp"
#include "routes/index/contents.hpp"

namespace trajkit::index {

/// A k-d tree order: splits the descriptors on the coordinate of largest variance, at the borders
/// of `DescriptorTree`'s nodes.
void order_descriptors(Descriptor* descriptors, Index count, Checkpoint& checkpoint);

struct PlacedBlock {
  BlockKey key;
  std::uint32_t place;
};

/// A Z-order on a grid that is made finer wherever blocks crowd. `spare` has room for as many.
void order_blocks(PlacedBlock* blocks, PlacedBlock* spare, Index count, const Execution& execution);

}  // namespace trajkit::index
