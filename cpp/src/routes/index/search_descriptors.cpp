// Best-first search through the trees of all bands at once. A trajectory is reported after three
// lower bounds of rising cost: by the boxes around its descriptor, by its descriptor, and by the
// means of its blocks.

#include <algorithm>
#include <array>
#include <deque>

#include "routes/index/bucket_queue.hpp"
#include "routes/index/searches.hpp"

namespace trajkit::index {
namespace {

using kernels::Envelope;

// With no weight on the overhang all offsets are equally likely, so a band is searched in up to
// this many partitions, each for a range of them.
constexpr Index max_partitions = 16;
// Queue entries whose memory is prefetched together.
constexpr std::size_t batch_size = 16;
// The bound by blocks may take this many vector steps for each point that the exact cost would
// read.
constexpr Index block_steps_per_point = 8;

/// One band, for one direction of the query and one range of offsets.
struct Partition {
  const QuerySketch* sketch;
  const Band* band;
  Placement placement;
  CostBound cost_bound;
  const Envelope* envelope = nullptr;
  const DescriptorTree* tree = nullptr;
};

// The levels that are not those of a tree.
constexpr int unopened = -2;
constexpr int blocks_checked = -1;

struct Entry {
  double key;          ///< the square of the measure is no less
  std::uint32_t node;  ///< of its level; once it is `blocks_checked`, a trajectory
  std::int32_t partition;
  std::int32_t level;
  std::uint32_t next = 0;
};

class DescriptorSearch {
 public:
  DescriptorSearch(const SearchContext& context, const ExclusionFilter& excluded, double limit,
                   Checkpoint& checkpoint)
      : contents_(context.contents),
        kernels_(context.bounds),
        excluded_(excluded),
        limit_(limit),
        checkpoint_(checkpoint),
        queue_(contents_.metadata.plane.unit * contents_.metadata.plane.unit) {}

  void add_band(const QuerySketch& sketch, const Band& band, Index shortest, Index longest) {
    const Index first = std::min<Index>(sketch.size() - longest, 0);
    const Index last = std::max<Index>(sketch.size() - shortest, 0);
    const Index offsets = last - first + 1;
    const Index partitions =
        sketch.weight() > 0 ? 1 : std::min(max_partitions, 1 + (band.count / 256));
    const Index width = Envelope::ranges * (1 + ((offsets - 1) / (partitions * Envelope::ranges)));
    const CostBound cost_bound = sketch.cost_bound(shortest, longest);
    const double bound = cost_bound.min_squared(min_overhang(sketch, longest));
    for (Index from = first; from <= last; from += width) {
      add(bound, static_cast<int>(partitions_.size()), unopened, 0);
      const Placement placement{shortest, longest, from, std::min(from + width - 1, last)};
      partitions_.push_back({&sketch, &band, placement, cost_bound});
    }
  }

  void run(const Offer& offer) {
    std::array<Entry, batch_size> batch;
    while (const std::size_t count = queue_.take(limit_ * limit_, batch.data(), batch.size())) {
      std::for_each_n(batch.begin(), count, [&](const Entry& entry) { fetch(entry); });
      std::for_each_n(batch.begin(), count, [&](const Entry& entry) {
        if (!is_open(entry.key)) return;
        if (entry.level == blocks_checked) {
          limit_ = offer(entry.node);
        } else if (entry.level == unopened) {
          open(entry);
        } else if (entry.level == 0) {
          check_blocks(entry);
        } else {
          descend(entry.partition, entry.level, entry.node);
        }
      });
      checkpoint_.spend(100 * static_cast<Index>(count));
    }
  }

 private:
  /// Of the points that a shorter candidate leaves over, at least half are at one end.
  static float min_overhang(const QuerySketch& sketch, Index longest) {
    const Index half = (sketch.size() - longest + 1) / 2;
    if (half <= 0 || sketch.weight() == 0) return 0;
    return static_cast<float>(sketch.weight()) *
           std::min(sketch.head().scatter[half], sketch.tail().scatter[sketch.size() - half]);
  }

  [[nodiscard]] bool is_open(double min_squared) const { return min_squared <= limit_ * limit_; }

  void add(double min_squared, int partition, int level, Index node) {
    if (is_open(min_squared)) {
      queue_.push({min_squared, static_cast<std::uint32_t>(node), partition, level});
    }
  }

  static Index block_of(const Descriptor& descriptor) {
    return first_block(descriptor.trajectory, descriptor.first_row);
  }

  void fetch(const Entry& entry) const {
    const Partition& partition = partitions_[entry.partition];
    if (entry.level == 0) {
      const Descriptor& descriptor =
          contents_.descriptors[partition.band->first_descriptor + entry.node];
      contents_.blocks.prefetch(block_of(descriptor),
                                std::min<Index>(descriptor.size / kernels::block_points, 24));
    } else if (entry.level == 1) {
      contents_.descriptors.prefetch(
          partition.band->first_descriptor + (entry.node * DescriptorTree::leaf),
          DescriptorTree::leaf);
    } else if (entry.level > 1) {
      contents_.descriptor_boxes.prefetch(partition.band->first_box +
                                              partition.tree->start(entry.level - 1) +
                                              (entry.node * DescriptorTree::fan),
                                          DescriptorTree::fan);
    }
  }

  void open(const Entry& entry) {
    Partition& partition = partitions_[entry.partition];
    build_envelope(*partition.sketch, partition.placement, envelopes_.emplace_back());
    partition.envelope = &envelopes_.back();
    partition.tree = &trees_.emplace_back(partition.band->count);
    descend(entry.partition, partition.tree->top(), 0);
  }

  void descend(int number, int level, Index node) {
    const Partition& partition = partitions_[number];
    const Range run = partition.tree->children(level, node);
    std::array<float, std::max(DescriptorTree::leaf, DescriptorTree::fan)> costs;
    if (level == 1) {
      const Descriptor* descriptors =
          contents_.descriptors.read(partition.band->first_descriptor + run.begin, run.count);
      kernels_.bound_descriptors(*partition.envelope, descriptors->key_points.data(),
                                 descriptors->key_points.data(), sizeof(Descriptor) / sizeof(float),
                                 run.count, costs.data());
      for (Index i = 0; i < run.count; ++i) {
        const double bound = partition.cost_bound.min_squared(costs[i]);
        if (is_open(bound) && !excluded_(descriptors[i].trajectory))
          add(bound, number, 0, run.begin + i);
      }
      return;
    }
    const DescriptorBox* boxes = contents_.descriptor_boxes.read(
        partition.band->first_box + partition.tree->start(level - 1) + run.begin, run.count);
    kernels_.bound_descriptors(*partition.envelope, boxes->low.data(), boxes->high.data(),
                               sizeof(DescriptorBox) / sizeof(float), run.count, costs.data());
    for (Index i = 0; i < run.count; ++i) {
      add(partition.cost_bound.min_squared(costs[i]), number, level - 1, run.begin + i);
    }
  }

  void check_blocks(const Entry& entry) {
    const Partition& partition = partitions_[entry.partition];
    const QuerySketch& sketch = *partition.sketch;
    const Descriptor& descriptor =
        contents_.descriptors[partition.band->first_descriptor + entry.node];
    const Index size = descriptor.size;
    const Index first =
        std::max(partition.placement.first_offset, std::min<Index>(sketch.size() - size, 0));
    const Index last =
        std::min(partition.placement.last_offset, std::max<Index>(sketch.size() - size, 0));
    if (size < partition.placement.shortest || size > partition.placement.longest || first > last ||
        excluded_(descriptor.trajectory))
      return;
    const Index blocks = size / kernels::block_points;
    const Index steps = blocks * (1 + ((last - first) / kernels::padding));
    double bound = entry.key;
    if (size <= sketch.size() + sketch.margin() && steps <= block_steps_per_point * size) {
      const bool longer = size > sketch.size();
      const auto weight = static_cast<float>(sketch.weight());
      kernels::BlockMeans means{contents_.blocks.read(block_of(descriptor), blocks),
                                blocks,
                                sketch.x(),
                                sketch.y(),
                                first,
                                last,
                                longer ? 0 : weight,
                                size,
                                &descriptor.key_points[2 * kernels::quarters],
                                {},
                                {}};
      if (means.weight > 0) {
        means.head = sketch.head();
        means.tail = sketch.tail();
      }
      const float share = longer ? std::min(weight, 1.0F) : 1;
      const CostBound cost_bound = sketch.cost_bound(size, size);
      const float cost = kernels_.bound_blocks(means, cost_bound.max_cost(limit_) / share);
      bound = std::max(bound, cost_bound.min_squared(share * cost));
      checkpoint_.spend(steps);
    }
    add(bound, entry.partition, blocks_checked, descriptor.trajectory);
  }

  const Contents& contents_;
  const kernels::SketchKernels& kernels_;
  const ExclusionFilter& excluded_;
  double limit_;
  Checkpoint& checkpoint_;
  std::vector<Partition> partitions_;
  std::deque<Envelope> envelopes_;
  std::deque<DescriptorTree> trees_;
  BucketQueue<Entry> queue_;
};

}  // namespace

void search_descriptors(const SearchContext& context, const std::vector<QuerySketch>& sketches,
                        Index longest, const ExclusionFilter& excluded, double limit,
                        const Offer& offer, Checkpoint& checkpoint) {
  DescriptorSearch search(context, excluded, limit, checkpoint);
  for (Index i = 0; i < context.contents.bands.size; ++i) {
    const Band& band = context.contents.band(i);
    const Index from = std::max(fewest_points(context.measure), band.shortest);
    const Index to = std::min(longest, band.longest);
    if (from > to) continue;
    for (const QuerySketch& sketch : sketches) search.add_band(sketch, band, from, to);
  }
  search.run(offer);
}

}  // namespace trajkit::index
