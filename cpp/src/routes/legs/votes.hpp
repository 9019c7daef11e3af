#pragma once

#include <vector>

#include "routes/legs/grid.hpp"
#include "routes/legs/path.hpp"

namespace trajkit::legs {

/// The passes that come to one spot from one direction. They vote together.
struct Approach {
  Index spot = 0;
  Point<3> direction;
  /// Their mean evidence.
  double vote = 0;
};

/// One log going by a spot.
struct Pass {
  Index node = 0, approach = 0;
  double vote = 0;
};

/// The spots at which vehicles stay or turn, and what those that go by them do.
class Votes {
 public:
  explicit Votes(double radius = 1) : radius_(radius), grid_(2 * radius) {}

  [[nodiscard]] const std::vector<Point<3>>& spots() const { return spots_; }
  [[nodiscard]] const std::vector<Approach>& approaches() const { return approaches_; }
  [[nodiscard]] bool has_spot_near(const Point<3>& point) const;

  void add(const Point<3>& spot);
  void add(const Approach& approach);

  /// Its passes of the known approaches, in the order of their nodes.
  [[nodiscard]] std::vector<Pass> passes_of(const Path& path, Checkpoint& checkpoint) const;
  /// The same for each path, after the approaches that are not known have been added and counted.
  std::vector<std::vector<Pass>> count(const std::vector<Path>& paths, const Execution& execution);

 private:
  struct Contact;
  [[nodiscard]] std::vector<Contact> contacts_of(const Path& path, Checkpoint& checkpoint) const;
  /// Or -1.
  [[nodiscard]] Index approach_of(const Contact& contact) const;
  void set_votes(std::vector<Pass>& passes) const;

  double radius_;
  Grid grid_;
  std::vector<Point<3>> spots_;
  std::vector<Approach> approaches_;
  std::vector<IndexList> approaches_to_;
};

}  // namespace trajkit::legs
