// One pass over the points sketches every trajectory. Then both trees are ordered and boxed.

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/memory.hpp"
#include "core/parallel_for.hpp"
#include "routes/geometry/cartesian.hpp"
#include "routes/index/contents.hpp"
#include "routes/index/orders.hpp"
#include "trajkit/errors.hpp"

namespace trajkit::index {
namespace {

using kernels::bead_points;

// A band is closed once it holds this many times the root of the count of trajectories. Each band
// costs a query a table, and a wide one blunts its bounds.
constexpr double band_size = 4;
// Nor does it reach beyond this multiple of its shortest size.
constexpr double band_ratio = 1.25;
// Points that are converted at a time; a multiple of a bead.
constexpr Index chunk = 1024;

// Resampling puts points within a thousandth of a step of it.
constexpr double step_slack = 2e-3;
constexpr double max_grains = 127;

/// Not initialised.
template <class T>
class Buffer {
 public:
  explicit Buffer(Index size = 0) : data_(new T[size]), size_(size) {
    prefer_large_pages(data_.get(), size * static_cast<Index>(sizeof(T)));
  }

  [[nodiscard]] T* data() const { return data_.get(); }
  T& operator[](Index i) const { return data_[i]; }
  [[nodiscard]] Section<T> section() const { return {data_.get(), size_}; }

 private:
  std::unique_ptr<T[]> data_;
  Index size_;
};

class Builder {
 public:
  Builder(Trajectories set, const Execution& execution)
      : set_(std::move(set)), plane_(Plane::of(set_)) {
    const Index slots = first_bead(set_.size(), set_.count());
    if (slots > max_count) {
      throw TooLarge("an index holds up to 17 billion points, less four for each trajectory");
    }
    require_memory((64 * static_cast<double>(slots)) + (100 * static_cast<double>(set_.size())),
                   "an index of " + std::to_string(set_.count()) + " points",
                   "use a larger step, or index the set in parts");
    beads_ = Buffer<Bead>(slots);
    outlines_ = Buffer<Outline>(set_.size());
    sketch_all(form_bands(), execution);
    box_outlines(execution);
    box_beads(execution);
    post_signs();
  }

  [[nodiscard]] Contents contents() const {
    Contents contents;
    contents.facts = {set_.size(),
                      set_.dimensions(),
                      static_cast<Index>(set_.frame()),
                      !bands_.empty() && bands_[0].longest == 1 ? bands_[0].count : 0,
                      bands_.empty() ? 0 : bands_.back().longest,
                      set_.step().value_or(0),
                      longest_segment_,
                      grain_,
                      grain_error(),
                      plane_};
    static_cast<Polylines&>(contents) = Polylines::of(set_);
    contents.bands = {bands_.data(), static_cast<Index>(bands_.size())};
    contents.outlines = outlines_.section();
    contents.outline_boxes = outline_boxes_.section();
    contents.beads = beads_.section();
    contents.bead_order = bead_order_.section();
    contents.bead_boxes = bead_boxes_.section();
    contents.signposts = {signposts_.data(), static_cast<Index>(signposts_.size())};
    return contents;
  }

 private:
  /// Returns the place of each trajectory among the outlines. One point makes a band of its own.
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
      Matrix room;
      for (Index i = 0; i < set_.size(); ++i) {
        const MatrixView points = converter(set_[i], room);
        for (Index k = 1; k < points.rows(); ++k) {
          longest = std::max(longest, (points.row(k) - points.row(k - 1)).squaredNorm());
          checkpoint.spend(10);
        }
      }
    });
    return std::sqrt(longest);
  }

  /// Rounding, and more if a set has longer segments than its step says.
  [[nodiscard]] double grain_error() const {
    const double farthest =
        std::min(bead_radius * longest_segment_ / plane_.unit, 2 * Plane::reach);
    return 1.5 * ((0.5 * grain_) + std::max(farthest - (max_grains * grain_), 0.0));
  }

  /// The last of a trajectory may have fewer points.
  [[nodiscard]] Bead bead_of(const Point<2>* points, Index count) const {
    Eigen::Array<double, 2, bead_points> own;
    for (Index k = 0; k < bead_points; ++k) own.col(k) = points[std::min(k, count - 1)];
    const Eigen::Array2d mean = own.rowwise().sum() / bead_points;
    Bead bead{static_cast<float>(mean.x()), static_cast<float>(mean.y()), {}, {}};
    const double per_grain = 1.0 / grain_;
    for (Index k = 0; k < bead_points; ++k) {
      const Eigen::Array2d grains =
          ((own.col(k) - mean) * per_grain).max(-max_grains).min(max_grains) + (max_grains + 0.5);
      bead.dx[k] =
          static_cast<std::int8_t>(static_cast<int>(grains.x()) - static_cast<int>(max_grains));
      bead.dy[k] =
          static_cast<std::int8_t>(static_cast<int>(grains.y()) - static_cast<int>(max_grains));
    }
    return bead;
  }

  void sketch_all(const std::vector<std::uint32_t>& places, const Execution& execution) {
    const Converter converter(set_.frame(), set_.dimensions(), execution);
    const double stride =
        set_.step() ? *set_.step() * (1 + step_slack) : longest_of_all(converter, execution);
    grain_ = static_cast<float>(
        std::clamp(bead_radius * stride / plane_.unit, 1e-20, 2 * Plane::reach) / max_grains);
    std::vector<double> longest(set_.size());
    const double work = 10 * static_cast<double>(set_.count()) /
                        static_cast<double>(std::max<Index>(set_.size(), 1));
    parallel_ranges("indexing", set_.size(), 50 + work, execution,
                    [&](Index begin, Index end, Checkpoint& checkpoint) {
                      Matrix room;
                      for (Index i = begin; i < end; ++i) {
                        longest[i] = with_dimensions(converter.dimensions(), [&](auto d) {
                          return sketch<decltype(d)::value>(i, outlines_[places[i]], converter,
                                                            room, checkpoint);
                        });
                      }
                    });
    if (!longest.empty()) {
      longest_segment_ = std::sqrt(*std::max_element(longest.begin(), longest.end()));
    }
  }

  /// Writes the outline and the beads, and returns the longest squared segment.
  template <int D>
  double sketch(Index i, Outline& outline, const Converter& converter, Matrix& room,
                Checkpoint& checkpoint) const {
    const MatrixView given = set_[i];
    const Index size = given.rows();
    Bead* bead = &beads_[first_bead(i, set_.offsets()[i])];
    std::array<Point<2>, kernels::marks> marks;
    marks.fill(Point<2>::Zero());
    std::array<Point<2>, chunk> flat;
    Point<D> previous = Point<D>::Zero();
    double longest = 0;
    for (Index begin = 0; begin < size; begin += chunk) {
      const Index count = std::min(chunk, size - begin);
      const MatrixView points = converter({given.row(begin).data(), count, given.cols()}, room);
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
      for (Index k = 0; k < count; k += bead_points) {
        *bead++ = bead_of(&flat[k], count - k);
      }
      for (int k = 0; k < kernels::quarters; ++k) {
        const Run run = quarter_of(size, k);
        marks[k] +=
            sum(run.begin - begin, run.begin + run.count - begin) / static_cast<double>(run.count);
      }
      if (begin == 0) marks[kernels::quarters] = flat[0];
      marks[kernels::quarters + 1] = flat[count - 1];
      checkpoint.spend(10 * count);
    }
    std::fill(bead, beads_.data() + first_bead(i + 1, set_.offsets()[i + 1]), Bead{});
    for (int k = 0; k < kernels::outline_floats; ++k) {
      outline.marks[k] = static_cast<float>(marks[k / 2][k % 2]);
    }
    outline.size = static_cast<std::uint32_t>(size);
    outline.trajectory = static_cast<std::uint32_t>(i);
    outline.first_row = set_.offsets()[i];
    return longest;
  }

  void box_outlines(const Execution& execution) {
    Index boxes = 0;
    for (Band& band : bands_) {
      band.first_box = std::exchange(boxes, boxes + OutlineTree(band.count).boxes());
    }
    outline_boxes_ = Buffer<OutlineBox>(boxes);
    const Job job{"indexing", static_cast<Index>(bands_.size()),
                  300 * static_cast<double>(set_.size())};
    parallel_for(job, execution, [&](Index task, Checkpoint& checkpoint) {
      const Band& band = bands_[task];
      Outline* outlines = &outlines_[band.first_outline];
      order_outlines(outlines, band.count, checkpoint);
      const OutlineTree tree(band.count);
      for (Index leaf = 0; leaf < tree.count(1); ++leaf) {
        const Run run = tree.children(1, leaf);
        OutlineBox box = OutlineBox::of(outlines[run.begin].marks);
        for (Index i = 1; i < run.count; ++i)
          box.add(OutlineBox::of(outlines[run.begin + i].marks));
        outline_boxes_[band.first_box + leaf] = box;
      }
      tree.join_upwards(&outline_boxes_[band.first_box]);
    });
  }

  void box_beads(const Execution& execution) {
    const Index slots = first_bead(set_.size(), set_.count());
    const Buffer<PlacedBead> placed(slots);
    Index count = 0;
    run_serially("indexing", execution, [&](Checkpoint& checkpoint) {
      for (Index i = 0; i < set_.size(); ++i) {
        Index place = first_bead(i, set_.offsets()[i]);
        for (Index k = 0; k < set_.count(i); k += bead_points, ++place) {
          placed[count++] = {key_of(beads_[place], grain_), static_cast<std::uint32_t>(place)};
        }
        checkpoint.spend(set_.count(i));
      }
    });
    order_beads(placed.data(), Buffer<PlacedBead>(count).data(), count, execution);
    const BeadTree tree(count);
    bead_order_ = Buffer<std::uint32_t>(count);
    bead_boxes_ = Buffer<BeadBox>(tree.boxes());
    parallel_ranges("indexing", tree.count(1), 50, execution, [&](Index begin, Index end, auto&) {
      for (Index leaf = begin; leaf < end; ++leaf) {
        const Run run = tree.children(1, leaf);
        BeadBox box = BeadBox::of(placed[run.begin].key);
        for (Index i = run.begin; i < run.begin + run.count; ++i) {
          box.add(BeadBox::of(placed[i].key));
          bead_order_[i] = placed[i].place;
        }
        bead_boxes_[leaf] = box;
      }
    });
    tree.join_upwards(bead_boxes_.data());
  }

  void post_signs() {
    for (Index i = 0; i < set_.size(); ++i) {
      const Index end = first_bead(i + 1, set_.offsets()[i + 1]);
      signposts_.resize(((end - 1) / beads_a_signpost) + 1, static_cast<std::uint32_t>(i));
    }
    if (set_.size() > 0) signposts_.push_back(static_cast<std::uint32_t>(set_.size() - 1));
  }

  Trajectories set_;
  Plane plane_;
  double longest_segment_ = 0;
  float grain_ = 0;
  std::vector<Band> bands_;
  Buffer<Outline> outlines_;
  Buffer<OutlineBox> outline_boxes_;
  Buffer<Bead> beads_;
  Buffer<std::uint32_t> bead_order_;
  Buffer<BeadBox> bead_boxes_;
  std::vector<std::uint32_t> signposts_;
};

}  // namespace

Contents build(const Trajectories& set, const std::optional<Trajectories>& given,
               const Execution& execution) {
  using Owner = std::pair<Builder, std::optional<Trajectories>>;
  const auto owner = std::make_shared<const Owner>(Builder(set, execution), given);
  Contents contents = owner->first.contents();
  if (given) contents.given = Polylines::of(*given);
  contents.owner = owner;
  return contents;
}

}  // namespace trajkit::index
