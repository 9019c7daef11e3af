// One pass over the points sketches every trajectory. Then both bounding-box trees are bulk-loaded.

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "core/memory.hpp"
#include "core/text.hpp"
#include "routes/geometry/cartesian.hpp"
#include "routes/index/contents.hpp"
#include "trajkit/errors.hpp"
namespace trajkit::index {
namespace {

using kernels::block_points;

// A band is closed once it holds this many times the root of the count of trajectories. Each band
// costs a query an envelope, and a wide one loosens its bounds.
constexpr double band_size = 4;
// Nor does it reach beyond this multiple of its shortest size.
constexpr double band_ratio = 1.25;
// Points that are converted at a time; a multiple of a block.
constexpr Index chunk = 1024;

// Resampling puts points within a thousandth of a step of it.
constexpr double step_slack = 2e-3;
constexpr double max_quanta = 127;

template <class T>
std::shared_ptr<T[]> uninitialised(Index size) {
  std::shared_ptr<T[]> data(new T[size]);
  prefer_large_pages(data.get(), size * static_cast<Index>(sizeof(T)));
  return data;
}

/// Fills in the metadata, and the sections that follow from the points.
class Builder {
 public:
  Builder(const Trajectories& set, Contents& contents)
      : set_(set), contents_(contents), plane_(Plane::of(set)) {}

  void run(const Execution& execution) {
    const Index slots = first_block(set_.size(), set_.count());
    require<TooLarge>(slots <= max_count,
                      "an index holds up to 17 billion points, less four for each trajectory");
    require_memory((64 * static_cast<double>(slots)) + (100 * static_cast<double>(set_.size())),
                   message("an index of ", set_.count(), " points"),
                   "use a larger step, or index the set in parts");
    blocks_ = add(contents_.blocks, slots);
    descriptors_ = add(contents_.descriptors, set_.size());
    sketch_all(form_bands(), execution);
    box_descriptors(execution);
    box_blocks(execution);
    build_skip_table();
    contents_.metadata = {set_.size(),
                          set_.dimensions(),
                          static_cast<Index>(set_.frame()),
                          !bands_.empty() && bands_[0].longest == 1 ? bands_[0].count : 0,
                          bands_.empty() ? 0 : bands_.back().longest,
                          set_.step().value_or(0),
                          longest_segment_,
                          quantum_,
                          quantisation_error(),
                          plane_};
  }

 private:
  /// Gives a section its memory, and returns that to be filled.
  template <class T>
  T* add(Section<T>& section, Index size) {
    const std::shared_ptr<T[]> data = uninitialised<T>(size);
    contents_.owners.push_back(data);
    section = {data.get(), size};
    return data.get();
  }

  template <class T>
  void add(Section<T>& section, const std::vector<T>& values) {
    std::copy(values.begin(), values.end(), add(section, static_cast<Index>(values.size())));
  }

  /// Returns the place of each trajectory among the descriptors. One point makes a band of its own.
  std::vector<std::uint32_t> form_bands() {
    std::map<Index, Index> of_size;
    for (Index i = 0; i < set_.size(); ++i) ++of_size[set_.count(i)];
    const double enough = band_size * std::sqrt(static_cast<double>(set_.size()));
    Index start = 0;
    for (auto& [size, count] : of_size) {
      if (bands_.empty() || static_cast<double>(bands_.back().count) >= enough ||
          static_cast<double>(size) > band_ratio * static_cast<double>(bands_.back().shortest)) {
        bands_.push_back({size, size, start, 0, 0});
      }
      bands_.back().longest = size;
      bands_.back().count += count;
      start += std::exchange(count, start);
    }
    std::vector<std::uint32_t> places(set_.size());
    for (Index i = 0; i < set_.size(); ++i) places[i] = of_size[set_.count(i)]++;
    return places;
  }

  /// Only for a set with no step.
  [[nodiscard]] double longest_of_all(const Converter& converter,
                                      const Execution& execution) const {
    double longest = 0;
    run_serially("indexing", execution, [&](Checkpoint& checkpoint) {
      Matrix scratch;
      for (Index i = 0; i < set_.size(); ++i) {
        const MatrixView points = converter(set_[i], scratch);
        for (Index k = 1; k < points.rows(); ++k) {
          longest = std::max(longest, (points.row(k) - points.row(k - 1)).squaredNorm());
          checkpoint.spend(10);
        }
      }
    });
    return std::sqrt(longest);
  }

  /// Rounding, and more if a set has longer segments than its step says.
  [[nodiscard]] double quantisation_error() const {
    const double farthest =
        std::min(block_radius * longest_segment_ / plane_.unit, 2 * Plane::reach);
    return 1.5 * ((0.5 * quantum_) + std::max(farthest - (max_quanta * quantum_), 0.0));
  }

  /// The last of a trajectory may have fewer points.
  [[nodiscard]] Block block_of(const Point<2>* points, Index count) const {
    Eigen::Array<double, 2, block_points> own;
    for (Index k = 0; k < block_points; ++k) own.col(k) = points[std::min(k, count - 1)];
    const Eigen::Array2d mean = own.rowwise().sum() / block_points;
    Block block{static_cast<float>(mean.x()), static_cast<float>(mean.y()), {}, {}};
    const double per_quantum = 1.0 / quantum_;
    for (Index k = 0; k < block_points; ++k) {
      const Eigen::Array2d quanta =
          ((own.col(k) - mean) * per_quantum).max(-max_quanta).min(max_quanta) + (max_quanta + 0.5);
      block.dx[k] =
          static_cast<std::int8_t>(static_cast<int>(quanta.x()) - static_cast<int>(max_quanta));
      block.dy[k] =
          static_cast<std::int8_t>(static_cast<int>(quanta.y()) - static_cast<int>(max_quanta));
    }
    return block;
  }

  void sketch_all(const std::vector<std::uint32_t>& places, const Execution& execution) {
    const Converter converter(set_.frame(), set_.dimensions(), execution);
    const double stride =
        set_.step() ? *set_.step() * (1 + step_slack) : longest_of_all(converter, execution);
    quantum_ = static_cast<float>(
        std::clamp(block_radius * stride / plane_.unit, 1e-20, 2 * Plane::reach) / max_quanta);
    std::vector<double> longest(set_.size());
    const double work = 10 * static_cast<double>(set_.count()) /
                        static_cast<double>(std::max<Index>(set_.size(), 1));
    parallel_ranges("indexing", set_.size(), 50 + work, execution,
                    [&](Index begin, Index end, Checkpoint& checkpoint) {
                      Matrix scratch;
                      for (Index i = begin; i < end; ++i) {
                        longest[i] = with_dimensions(converter.dimensions(), [&](auto d) {
                          return sketch<decltype(d)::value>(i, descriptors_[places[i]], converter,
                                                            scratch, checkpoint);
                        });
                      }
                    });
    if (!longest.empty()) {
      longest_segment_ = std::sqrt(*std::max_element(longest.begin(), longest.end()));
    }
  }

  /// Writes the descriptor and the blocks, and returns the longest squared segment.
  template <int D>
  double sketch(Index i, Descriptor& descriptor, const Converter& converter, Matrix& scratch,
                Checkpoint& checkpoint) const {
    const MatrixView given = set_[i];
    const Index size = given.rows();
    Block* block = &blocks_[first_block(i, set_.offsets()[i])];
    std::array<Point<2>, kernels::key_point_count> key_points;
    key_points.fill(Point<2>::Zero());
    std::array<Point<2>, chunk> flat;
    Point<D> previous = Point<D>::Zero();
    double longest = 0;
    for (Index begin = 0; begin < size; begin += chunk) {
      const Index count = std::min(chunk, size - begin);
      const MatrixView points = converter({given.row(begin).data(), count, given.cols()}, scratch);
      if (begin == 0) previous = point<D>(points, 0);
      for (Index k = 0; k < count; ++k) {
        const Point<D> next = point<D>(points, k);
        longest = std::max(longest, (next - previous).squaredNorm());
        previous = next;
        flat[k] = plane_.project(next.data(), D);
      }
      const auto sum = [&](Index from, Index to) {
        Point<2> total = Point<2>::Zero();
        for (Index k = std::max<Index>(from, 0); k < std::min(to, count); ++k) total += flat[k];
        return total;
      };
      for (Index k = 0; k < count; k += block_points) {
        *block++ = block_of(&flat[k], count - k);
      }
      for (int k = 0; k < kernels::quarters; ++k) {
        const Range run = quarter_of(size, k);
        key_points[k] +=
            sum(run.begin - begin, run.begin + run.count - begin) / static_cast<double>(run.count);
      }
      if (begin == 0) key_points[kernels::quarters] = flat[0];
      key_points[kernels::quarters + 1] = flat[count - 1];
      checkpoint.spend(10 * count);
    }
    std::fill(block, blocks_ + first_block(i + 1, set_.offsets()[i + 1]), Block{});
    for (int k = 0; k < kernels::descriptor_floats; ++k) {
      descriptor.key_points[k] = static_cast<float>(key_points[k / 2][k % 2]);
    }
    descriptor.size = static_cast<std::uint32_t>(size);
    descriptor.trajectory = static_cast<std::uint32_t>(i);
    descriptor.first_row = set_.offsets()[i];
    return longest;
  }

  void box_descriptors(const Execution& execution) {
    Index boxes = 0;
    for (Band& band : bands_) {
      band.first_box = std::exchange(boxes, boxes + DescriptorTree(band.count).boxes());
    }
    add(contents_.bands, bands_);
    DescriptorBox* all_boxes = add(contents_.descriptor_boxes, boxes);
    const Job job{"indexing", static_cast<Index>(bands_.size()),
                  300 * static_cast<double>(set_.size())};
    parallel_for(job, execution, [&](Index task, Checkpoint& checkpoint) {
      const Band& band = bands_[task];
      Descriptor* descriptors = &descriptors_[band.first_descriptor];
      order_descriptors(descriptors, band.count, checkpoint);
      const DescriptorTree tree(band.count);
      for (Index leaf = 0; leaf < tree.count(1); ++leaf) {
        const Range run = tree.children(1, leaf);
        DescriptorBox box = DescriptorBox::of(descriptors[run.begin].key_points);
        for (Index i = 1; i < run.count; ++i)
          box.add(DescriptorBox::of(descriptors[run.begin + i].key_points));
        all_boxes[band.first_box + leaf] = box;
      }
      tree.join_upwards(all_boxes + band.first_box);
    });
  }

  void box_blocks(const Execution& execution) {
    const auto placed = uninitialised<PlacedBlock>(contents_.blocks.size);
    Index count = 0;
    run_serially("indexing", execution, [&](Checkpoint& checkpoint) {
      for (Index i = 0; i < set_.size(); ++i) {
        Index place = first_block(i, set_.offsets()[i]);
        for (Index k = 0; k < set_.count(i); k += block_points, ++place) {
          placed[count++] = {key_of(blocks_[place], quantum_), static_cast<std::uint32_t>(place)};
        }
        checkpoint.spend(set_.count(i));
      }
    });
    order_blocks(placed.get(), uninitialised<PlacedBlock>(count).get(), count, execution);
    const BlockTree tree(count);
    std::uint32_t* order = add(contents_.block_order, count);
    BlockBox* boxes = add(contents_.block_boxes, tree.boxes());
    parallel_each("indexing", tree.count(1), 50, execution, [&](Index leaf, auto&) {
      const Range run = tree.children(1, leaf);
      BlockBox box = BlockBox::of(placed[run.begin].key);
      for (Index i = run.begin; i < run.begin + run.count; ++i) {
        box.add(BlockBox::of(placed[i].key));
        order[i] = placed[i].place;
      }
      boxes[leaf] = box;
    });
    tree.join_upwards(boxes);
  }

  void build_skip_table() {
    std::vector<std::uint32_t> table;
    for (Index i = 0; i < set_.size(); ++i) {
      const Index end = first_block(i + 1, set_.offsets()[i + 1]);
      table.resize(((end - 1) / blocks_per_skip) + 1, static_cast<std::uint32_t>(i));
    }
    if (set_.size() > 0) table.push_back(static_cast<std::uint32_t>(set_.size() - 1));
    add(contents_.skip_table, table);
  }

  const Trajectories& set_;
  Contents& contents_;
  Plane plane_;
  double longest_segment_ = 0;
  float quantum_ = 0;
  std::vector<Band> bands_;
  Descriptor* descriptors_ = nullptr;
  Block* blocks_ = nullptr;
};

}  // namespace

Contents build(const Trajectories& set, const std::optional<Trajectories>& given,
               const Execution& execution) {
  Contents contents;
  contents.owners = {
      std::make_shared<const std::pair<Trajectories, std::optional<Trajectories>>>(set, given)};
  static_cast<Polylines&>(contents) = Polylines::of(set);
  if (given) contents.given = Polylines::of(*given);
  Builder(set, contents).run(execution);
  return contents;
}

}  // namespace trajkit::index
