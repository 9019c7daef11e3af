// Best first through the trees of all bands at once. A trajectory passes three bounds on its way
// out: that of the boxes around its outline, that of its outline, and that of its beads.

#include <algorithm>
#include <array>
#include <deque>

#include "routes/index/leads.hpp"
#include "routes/index/searches.hpp"
#include "routes/index/targets.hpp"

namespace trajkit::index {
namespace {

using kernels::Targets;

// With no weight on the overhang all offsets are equally likely, so a band is searched in up to
// this many views, each for a share of them.
constexpr Index max_views = 16;
// Leads whose memory is fetched side by side.
constexpr std::size_t batch_size = 16;
// Sliding the beads may take this many vector steps for each point that the exact cost would read.
constexpr Index slide_steps_a_point = 8;

/// One band, seen from one direction of the query, for some of the offsets.
struct View {
  const Probe* probe;
  const Band* band;
  Placing placing;
  Exchange exchange;
  const Targets* targets = nullptr;
  const OutlineTree* tree = nullptr;
};

// The levels that are not those of a tree.
constexpr int unopened = -2;
constexpr int beaded = -1;

struct Lead {
  double key;          ///< the square of the measure is no less
  std::uint32_t node;  ///< of its level; once it is `beaded`, a trajectory
  std::int32_t view;
  std::int32_t level;
  std::uint32_t next = 0;
};

class OutlineSearch {
 public:
  OutlineSearch(const Contents& contents, const kernels::SketchKernels& kernels,
                const Barred& barred, double limit, Checkpoint& checkpoint)
      : contents_(contents),
        kernels_(kernels),
        barred_(barred),
        limit_(limit),
        checkpoint_(checkpoint),
        leads_(contents.facts.plane.unit * contents.facts.plane.unit) {}

  void add_band(const Probe& probe, const Band& band, Index shortest, Index longest) {
    const Index first = std::min<Index>(probe.size() - longest, 0);
    const Index last = std::max<Index>(probe.size() - shortest, 0);
    const Index offsets = last - first + 1;
    const Index views = probe.weight() > 0 ? 1 : std::min(max_views, 1 + (band.count / 256));
    const Index width = Targets::ranges * (1 + ((offsets - 1) / (views * Targets::ranges)));
    const Exchange exchange = probe.exchange(shortest, longest);
    const double bound = exchange.least_squared(least_overhang(probe, longest));
    for (Index from = first; from <= last; from += width) {
      add(bound, static_cast<int>(views_.size()), unopened, 0);
      const Placing placing{shortest, longest, from, std::min(from + width - 1, last)};
      views_.push_back({&probe, &band, placing, exchange});
    }
  }

  void run(const std::function<double(Index)>& offer) {
    std::array<Lead, batch_size> batch;
    while (const std::size_t count = leads_.take(limit_ * limit_, batch.data(), batch.size())) {
      std::for_each_n(batch.begin(), count, [&](const Lead& lead) { fetch(lead); });
      std::for_each_n(batch.begin(), count, [&](const Lead& lead) {
        if (!is_open(lead.key)) return;
        if (lead.level == beaded) {
          limit_ = offer(lead.node);
        } else if (lead.level == unopened) {
          open(lead);
        } else if (lead.level == 0) {
          slide(lead);
        } else {
          descend(lead.view, lead.level, lead.node);
        }
      });
      checkpoint_.spend(100 * static_cast<Index>(count));
    }
  }

 private:
  /// Half of what a shorter candidate leaves over hangs out at one end or the other.
  static float least_overhang(const Probe& probe, Index longest) {
    const Index half = (probe.size() - longest + 1) / 2;
    if (half <= 0 || probe.weight() == 0) return 0;
    return static_cast<float>(probe.weight()) *
           std::min(probe.head().scatter[half], probe.tail().scatter[probe.size() - half]);
  }

  [[nodiscard]] bool is_open(double least_squared) const {
    return least_squared <= limit_ * limit_;
  }

  void add(double least_squared, int view, int level, Index node) {
    if (is_open(least_squared)) {
      leads_.push({least_squared, static_cast<std::uint32_t>(node), view, level});
    }
  }

  static Index bead_of(const Outline& outline) {
    return first_bead(outline.trajectory, outline.first_row);
  }

  void fetch(const Lead& lead) const {
    const View& view = views_[lead.view];
    if (lead.level == 0) {
      const Outline& outline = contents_.outlines[view.band->first_outline + lead.node];
      contents_.beads.prefetch(bead_of(outline),
                               std::min<Index>(outline.size / kernels::bead_points, 24));
    } else if (lead.level == 1) {
      contents_.outlines.prefetch(view.band->first_outline + (lead.node * OutlineTree::leaf),
                                  OutlineTree::leaf);
    } else if (lead.level > 1) {
      contents_.outline_boxes.prefetch(
          view.band->first_box + view.tree->start(lead.level - 1) + (lead.node * OutlineTree::fan),
          OutlineTree::fan);
    }
  }

  void open(const Lead& lead) {
    View& view = views_[lead.view];
    aim(*view.probe, view.placing, targets_.emplace_back());
    view.targets = &targets_.back();
    view.tree = &trees_.emplace_back(view.band->count);
    descend(lead.view, view.tree->top(), 0);
  }

  void descend(int number, int level, Index node) {
    const View& view = views_[number];
    const Run run = view.tree->children(level, node);
    std::array<float, std::max(OutlineTree::leaf, OutlineTree::fan)> costs;
    if (level == 1) {
      const Outline* outlines =
          contents_.outlines.read(view.band->first_outline + run.begin, run.count);
      kernels_.bound_outlines(*view.targets, outlines->marks.data(), outlines->marks.data(),
                              sizeof(Outline) / sizeof(float), run.count, costs.data());
      for (Index i = 0; i < run.count; ++i) {
        const double bound = view.exchange.least_squared(costs[i]);
        if (is_open(bound) && !barred_(outlines[i].trajectory))
          add(bound, number, 0, run.begin + i);
      }
      return;
    }
    const OutlineBox* boxes = contents_.outline_boxes.read(
        view.band->first_box + view.tree->start(level - 1) + run.begin, run.count);
    kernels_.bound_outlines(*view.targets, boxes->low.data(), boxes->high.data(),
                            sizeof(OutlineBox) / sizeof(float), run.count, costs.data());
    for (Index i = 0; i < run.count; ++i) {
      add(view.exchange.least_squared(costs[i]), number, level - 1, run.begin + i);
    }
  }

  void slide(const Lead& lead) {
    const View& view = views_[lead.view];
    const Probe& probe = *view.probe;
    const Outline& outline = contents_.outlines[view.band->first_outline + lead.node];
    const Index size = outline.size;
    const Index first =
        std::max(view.placing.first_offset, std::min<Index>(probe.size() - size, 0));
    const Index last = std::min(view.placing.last_offset, std::max<Index>(probe.size() - size, 0));
    if (size < view.placing.shortest || size > view.placing.longest || first > last ||
        barred_(outline.trajectory))
      return;
    const Index beads = size / kernels::bead_points;
    const Index steps = beads * (1 + ((last - first) / kernels::padding));
    double bound = lead.key;
    if (size <= probe.size() + probe.margin() && steps <= slide_steps_a_point * size) {
      const bool longer = size > probe.size();
      const auto weight = static_cast<float>(probe.weight());
      kernels::Slide slide{contents_.beads.read(bead_of(outline), beads),
                           beads,
                           probe.x(),
                           probe.y(),
                           first,
                           last,
                           longer ? 0 : weight,
                           size,
                           &outline.marks[2 * kernels::quarters],
                           {},
                           {}};
      if (slide.weight > 0) {
        slide.head = probe.head();
        slide.tail = probe.tail();
      }
      const float share = longer ? std::min(weight, 1.0F) : 1;
      const Exchange exchange = probe.exchange(size, size);
      const float cost = kernels_.bound_beads(slide, exchange.most_cost(limit_) / share);
      bound = std::max(bound, exchange.least_squared(share * cost));
      checkpoint_.spend(steps);
    }
    add(bound, lead.view, beaded, outline.trajectory);
  }

  const Contents& contents_;
  const kernels::SketchKernels& kernels_;
  const Barred& barred_;
  double limit_;
  Checkpoint& checkpoint_;
  std::vector<View> views_;
  std::deque<Targets> targets_;
  std::deque<OutlineTree> trees_;
  Leads<Lead> leads_;
};

}  // namespace

void search_outlines(const Contents& contents, const std::vector<Probe>& probes, Index shortest,
                     Index longest, const Barred& barred, double limit,
                     const kernels::SketchKernels& kernels,
                     const std::function<double(Index)>& offer, Checkpoint& checkpoint) {
  OutlineSearch search(contents, kernels, barred, limit, checkpoint);
  for (Index i = 0; i < contents.bands.size; ++i) {
    const Band* band = &contents.band(i);
    const Index from = std::max(shortest, band->shortest);
    const Index to = std::min(longest, band->longest);
    if (from > to) continue;
    for (const Probe& probe : probes) search.add_band(probe, *band, from, to);
  }
  search.run(offer);
}

}  // namespace trajkit::index
