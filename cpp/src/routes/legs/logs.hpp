#pragma once

#include <algorithm>
#include <vector>

#include "core/index_list.hpp"
#include "routes/geometry/cartesian.hpp"
#include "trajkit/find_routes.hpp"

namespace trajkit::legs {

/// The fixes of one log without the wild ones, as they are measured.
struct Fixes {
  /// The numbers of the log and of its vehicle.
  Index log = 0, vehicle = 0;
  std::vector<Point<3>> points;
  /// They never fall. Unknown and repeated times are spread evenly between the known ones, and a
  /// log with no times counts its fixes.
  std::vector<double> times;
  /// Its first row among the points of the set, and for each wild fix how many others come before
  /// it.
  Index first_row = 0;
  IndexList gaps;
  bool has_times = false;

  [[nodiscard]] Index size() const { return size_of(points); }
  [[nodiscard]] Index row(Index fix) const {
    return first_row + fix + (std::upper_bound(gaps.begin(), gaps.end(), fix) - gaps.begin());
  }
  [[nodiscard]] double distance(Index a, Index b) const { return (points[a] - points[b]).norm(); }
};

/// The logs of a set, in an order that depends on their fixes alone. Every stage numbers them so.
class Logs {
 public:
  Logs(const Trajectories& set, const RouteOptions& options, const Execution& execution);

  [[nodiscard]] Index size() const { return set_.size(); }
  [[nodiscard]] const Trajectories& set() const { return set_; }
  /// Its position in the set.
  [[nodiscard]] Index source(Index log) const { return order_[log]; }
  [[nodiscard]] bool needs_shapes() const { return needs_shapes_; }
  [[nodiscard]] std::optional<double> second() const { return second_; }
  [[nodiscard]] bool has_dates() const { return set_.has_times() && second_.has_value(); }
  [[nodiscard]] const IndexList& wild_rows() const { return wild_; }

  /// Calls `body(fixes, checkpoint)` for each, in parallel. A fix takes `work` nanoseconds.
  void each(std::string_view stage, double work, const Execution& execution,
            const std::function<void(const Fixes&, Checkpoint&)>& body) const;

 private:
  void load(Index log, const Converter& converter, Fixes& fixes) const;

  Trajectories set_;
  std::optional<double> second_;
  bool needs_shapes_;
  IndexList wild_;
  IndexList order_;
  /// By position in the set.
  IndexList vehicles_;
};

/// The extent of a typical leg: how far it gets from its start.
struct Scales {
  /// Of each log, or 0 if it goes nowhere.
  std::vector<double> logs;
  double fleet = 0;
};

/// The fleet's is estimated too, unless it is known.
Scales estimate_scales(const Logs& logs, std::optional<double> fleet, const Execution& execution);

}  // namespace trajkit::legs
