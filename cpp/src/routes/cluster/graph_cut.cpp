// The constants were chosen on the made junctions and handwriting of benchmarks/made_routes.py.

#include <algorithm>
#include <cmath>
#include <queue>
#include <set>
#include <utility>

#include "routes/cluster/stages.hpp"

namespace trajkit::clustering {
namespace {

// A route's scale is the distance to its fifth neighbour, and at least this many of its radii.
constexpr Index scale_neighbour = 5;
constexpr double min_scale_radii = 0.03;
// A route with this many edges takes no more. Exact ties would else make one the neighbour of all,
// and merging quadratic. The routes that are left out join it as groups that take the same way.
constexpr Index max_degree = 256;
// Two parts merge if their normalised cut, cut / volume(A) + cut / volume(B), is at least this.
constexpr double min_normalised_cut = 0.07;
// They also merge if two of their routes are within this many radii. In a dense row of routes every
// cut is small, and only a valley across the road means something.
constexpr double touching_radii = 0.025;
// Where routes shade into each other, as taxi trips do, no cut is small. So parts of this size or
// more also need their densest routes to be alike, with this much slack.
constexpr Index min_checked_size = 3;
constexpr double mode_slack = 1.25;
// Merging is greedy, so single routes may move afterwards.
constexpr Index sweeps = 2;
// A route moves if another part attracts it this much more. Among evenly spaced routes, ties would
// else carry one label along the whole row.
constexpr double move_margin = 1.01;

struct Edge {
  Index to = 0;
  double weight = 0;
  bool touches = false;
};

struct Graph {
  std::vector<std::vector<Edge>> edges;
  std::vector<double> scales;
};

/// A few copies, as overlapping exports leave, say nothing about density. Many do.
bool has_many_copies(const DistinctRoutes& routes, Index i) {
  return routes.copies[i] > scale_neighbour;
}

/// Each route and each of its neighbours that is alike attract with exp(-d^2 / (scale * scale)).
Graph affinity_graph(const DistinctRoutes& routes, const NeighbourLists& neighbours,
                     Checkpoint& checkpoint) {
  const RouteSet& set = routes.set;
  Graph graph{std::vector<std::vector<Edge>>(set.size()), std::vector<double>(set.size())};
  const auto each_alike = [&](Index i, auto visit) {
    checkpoint.spend(1000);
    for (const auto [distance, j] : neighbours[i]) {
      if (are_alike(distance, set, i, set, j)) visit(j, as_length(distance, set, i, set, j));
    }
  };
  for (Index i = 0; i < set.size(); ++i) {
    graph.scales[i] = min_scale_radii * set.radii[i];
    Index left = has_many_copies(routes, i) ? 0 : scale_neighbour;
    each_alike(i, [&](Index, double length) {
      if (left-- > 0) graph.scales[i] = std::max(graph.scales[i], length);
    });
  }
  for (Index i = 0; i < set.size(); ++i) {
    each_alike(i, [&](Index j, double length) {
      if (size_of(graph.edges[j]) >= max_degree) return;
      const double spread = graph.scales[i] * graph.scales[j];
      const double weight = length == 0 ? 1 : std::exp(-length * length / spread);
      const bool touches = length <= touching_radii * set.radii[i];
      graph.edges[i].push_back({j, weight, touches});
      graph.edges[j].push_back({i, weight, touches});
    });
  }
  return graph;
}

/// Leaves one edge for each value of `target(edge.to)`, with the sum of their weights. `slots` has
/// -1 for every target, before and after.
template <class Target>
void sum_by(Target target, std::vector<Edge>& edges, IndexList& slots) {
  Index count = 0;
  for (const auto [to, weight, touches] : edges) {
    const Index end = target(to);
    if (slots[end] < 0) edges[slots[end] = count++] = {end};
    edges[slots[end]].weight += weight;
    edges[slots[end]].touches |= touches;
  }
  edges.resize(count);
  for (const Edge& edge : edges) slots[edge.to] = -1;
}

/// Merges parts in the order of cut / (volume(A) * volume(B)), as long as any pair qualifies.
class Agglomeration {
 public:
  Agglomeration(const DistinctRoutes& routes, const Graph& graph, Checkpoint& checkpoint)
      : set_(routes.set), scales_(graph.scales), checkpoint_(checkpoint) {
    for (Index i = 0; i < set_.size(); ++i) {
      checkpoint.spend(500);
      // Many copies attract each other.
      double volume = has_many_copies(routes, i) ? static_cast<double>(routes.copies[i]) : 0;
      for (const Edge& edge : graph.edges[i]) volume += edge.weight;
      parts_.push_back({graph.edges[i], volume, 1, i});
    }
  }

  /// A merger never raises the priority of a third part. So an entry of the queue is an upper
  /// bound, and is brought up to date only when it comes to the top.
  Indices run(const Execution& execution) {
    std::priority_queue<std::pair<double, Index>> queue;
    const auto enqueue = [&](Index a) {
      if (const Edge best = best_partner(a); best.weight > 0) queue.emplace(best.weight, a);
    };
    for (Index a = 0; a < set_.size(); ++a) enqueue(a);
    while (!queue.empty()) {
      const auto [bound, a] = queue.top();
      queue.pop();
      if (parents_[a] != a) continue;
      if (const Edge best = best_partner(a); best.weight >= bound) merge(a, best.to, execution);
      enqueue(root_of(parents_, a));
    }
    return Indices::NullaryExpr(set_.size(), [&](Index i) { return root_of(parents_, i); });
  }

 private:
  struct Part {
    std::vector<Edge> edges;
    double volume = 0;
    Index size = 0;
    /// Its route with the least scale.
    Index mode = 0;
  };

  /// With the priority as its weight, which is 0 if there is none.
  Edge best_partner(Index a) {
    Part& part = parts_[a];
    checkpoint_.spend(100 + (20 * size_of(part.edges)));
    sum_by([&](Index b) { return root_of(parents_, b); }, part.edges, slots_);
    Edge best;
    for (const auto [b, cut, touches] : part.edges) {
      const Part& other = parts_[b];
      const double priority = cut / part.volume / other.volume;
      if (b != a && priority > best.weight &&
          (touches || (cut / part.volume) + (cut / other.volume) >= min_normalised_cut) &&
          unlike_modes_.count(std::minmax(part.mode, other.mode)) == 0) {
        best = {b, priority};
      }
    }
    return best;
  }

  void merge(Index a, Index b, const Execution& execution) {
    if (parts_[a].edges.size() < parts_[b].edges.size()) std::swap(a, b);
    Part& kept = parts_[a];
    Part& gone = parts_[b];
    if (std::min(kept.size, gone.size) >= min_checked_size) {
      checkpoint_.spend(10 * (set_.routes.count(kept.mode) + set_.routes.count(gone.mode)));
      const double distance = distance_within(set_, kept.mode, gone.mode, execution);
      if (!are_alike(distance, set_, kept.mode, set_, gone.mode, mode_slack)) {
        unlike_modes_.insert(std::minmax(kept.mode, gone.mode));
        return;
      }
    }
    parents_[b] = a;
    kept.edges.insert(kept.edges.end(), gone.edges.begin(), gone.edges.end());
    kept.volume += gone.volume;
    kept.size += gone.size;
    if (scales_[gone.mode] < scales_[kept.mode]) kept.mode = gone.mode;
    gone = {};
  }

  const RouteSet& set_;
  const std::vector<double>& scales_;
  Checkpoint& checkpoint_;
  std::vector<Part> parts_;
  IndexList parents_ = numbers_below(set_.size());
  IndexList slots_ = IndexList(set_.size(), -1);
  std::set<std::pair<Index, Index>> unlike_modes_;
};

/// Moves each route to the part that attracts it most, unless it has many copies to hold it.
void move_routes(const DistinctRoutes& routes, const Graph& graph, Indices& labels,
                 Checkpoint& checkpoint) {
  IndexList slots(routes.set.size(), -1);
  for (Index i = 0; i < routes.set.size(); ++i) {
    checkpoint.spend(300);
    if (has_many_copies(routes, i)) continue;
    std::vector<Edge> pulls = graph.edges[i];
    sum_by([&](Index j) { return labels[j]; }, pulls, slots);
    Edge best{labels[i], 0};
    for (Edge pull : pulls) {
      if (pull.to == labels[i]) pull.weight *= move_margin;
      if (pull.weight > best.weight) best = pull;
    }
    labels[i] = best.to;
  }
}

}  // namespace

Indices cut_graph(const DistinctRoutes& routes, const NeighbourLists& neighbours,
                  const Execution& execution) {
  Indices labels;
  run_serially("clustering", execution, [&](Checkpoint& checkpoint) {
    const Graph graph = affinity_graph(routes, neighbours, checkpoint);
    labels = Agglomeration(routes, graph, checkpoint).run(execution);
    for (int sweep = 0; sweep < sweeps; ++sweep) move_routes(routes, graph, labels, checkpoint);
  });
  return labels;
}

}  // namespace trajkit::clustering
