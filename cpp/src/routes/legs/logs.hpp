#pragma once

#include <vector>

#include "core/index_list.hpp"
#include "routes/geometry/cartesian.hpp"
#include "trajkit/clean.hpp"

namespace trajkit::legs {

/// The fixes of one log without the wild ones, as they are measured.
struct Fixes {
  std::vector<Point<3>> points;
  /// They never fall. Unknown and repeated times are spread evenly between the known ones, and a
  /// log with no times counts its fixes.
  std::vector<double> times;
  /// The row of each among the points of the set.
  IndexList rows;
  bool has_times = false;

  [[nodiscard]] Index size() const { return size_of(points); }
  [[nodiscard]] double distance(Index a, Index b) const { return (points[a] - points[b]).norm(); }
};

/// The logs of a set, in an order that depends on their fixes alone. Every stage numbers them so.
class Logs {
 public:
  Logs(const Trajectories& set, std::optional<double> second, const Execution& execution);

  [[nodiscard]] Index size() const { return set_.size(); }
  [[nodiscard]] const Trajectories& set() const { return set_; }
  /// Its position in the set.
  [[nodiscard]] Index source(Index log) const { return order_[log]; }
  [[nodiscard]] bool is_wild(Index row) const { return Fate{fates_[row]} == Fate::jump; }

  /// Calls `body(log, fixes, checkpoint)` for each, in parallel. A fix takes `work` nanoseconds.
  void each(std::string_view stage, double work, const Execution& execution,
            const std::function<void(Index, const Fixes&, Checkpoint&)>& body) const;

 private:
  void load(Index source, const Converter& converter, Fixes& fixes) const;

  Trajectories set_;
  Fates fates_;
  IndexList order_;
};

/// The extent of a typical leg: how far it gets from its start.
struct Scales {
  /// Of each log, or 0 if it goes nowhere.
  std::vector<double> logs;
  double fleet = 0;
};

Scales estimate_scales(const Logs& logs, const Execution& execution);

}  // namespace trajkit::legs
