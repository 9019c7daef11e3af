#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "trajkit/arrays.hpp"
#include "trajkit/execution.hpp"
#include "trajkit/measure.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// Which neighbours a search returns: the `k` nearest of those within the radius.
struct Reach {
  std::optional<Index> k;
  /// None, one for all queries, or one for each. A neighbour at exactly the radius counts.
  // NOLINTNEXTLINE(readability-redundant-member-init): without it, GCC warns of `Reach{k}`.
  std::vector<double> radii = {};
  /// Both or neither: a group for each indexed trajectory, such as its class or its vehicle, and
  /// for each query the group to pass over.
  IndicesView groups{nullptr, 0};
  IndicesView avoided{nullptr, 0};
};

/// Those of query i are entries `offsets[i]` to `offsets[i + 1]`, by distance and then by index.
struct Neighbours {
  Indices offsets;
  Indices indices;
  Vector distances;
};

/// One pass of an indexed trajectory along a segment, at the place where it fits best.
struct Pass {
  Index segment = 0;
  Index trajectory = 0;
  double distance = 0;
  /// The distance along the trajectory, as it was given, to either end; start <= end.
  double start = 0;
  double end = 0;
  /// Its times there, or NaN.
  double start_time = 0;
  double end_time = 0;
  /// It runs against the segment.
  bool reversed = false;
};

/// Bytes that a file carries for its user. docs/reference/stored-formats.md says what the Python
/// package puts there.
struct Attachments {
  std::string_view description;
  std::string_view ids;
};

/// Exact search under `pbmed`, `bmed` and `cbmed`: every distance has the bits that `cdist` gives.
/// It is Python's `Index`; here that name is the integer type.
///
/// It is immutable, copies share their memory, and any number of threads may search it at once.
/// Queries are resampled at its step, whatever `Measure::step` says. Under `bmed` and `cbmed`,
/// trajectories of one point are no neighbours. The first search with `either_direction` indexes
/// the trajectories once more, from their last points.
class RouteIndex {
 public:
  /// Takes about 6 bytes a resampled point and 80 a trajectory, beside the resampled set and a copy
  /// of the given one. If it does not resample, and the set borrows its buffers, so does the index.
  explicit RouteIndex(const Trajectories& trajectories, const Step& step = AutoStep{},
                      const Execution& execution = {});

  /// Maps a file and reads its header. Each other page is checked when it is first used, so damage
  /// throws `std::invalid_argument` here or from any later call. The file may be replaced or
  /// deleted while it is open, but not changed in place.
  static RouteIndex open(const std::filesystem::path& path);

  /// The file appears whole or not at all, with the permissions of any that it replaces. Throws
  /// `std::system_error`, as on a full disk or for a read-only file.
  void save(const std::filesystem::path& path, const Attachments& attachments = {},
            const Execution& execution = {}) const;
  /// Hands the bytes of that file to `sink`, piece by piece.
  void write(const std::function<void(std::string_view)>& sink, const Attachments& attachments = {},
             const Execution& execution = {}) const;

  [[nodiscard]] Neighbours query(const Trajectories& queries, Index k, const Measure& measure = {},
                                 const Execution& execution = {}) const {
    return search(queries, {k}, measure, execution);
  }
  [[nodiscard]] Neighbours within(const Trajectories& queries, double radius,
                                  const Measure& measure = {},
                                  const Execution& execution = {}) const {
    return search(queries, {std::nullopt, {radius}}, measure, execution);
  }
  [[nodiscard]] Neighbours search(const Trajectories& queries, const Reach& reach,
                                  const Measure& measure = {},
                                  const Execution& execution = {}) const;

  /// The neighbours of each indexed trajectory among the others. One that is no candidate has none.
  [[nodiscard]] Neighbours graph(const Reach& reach, const Measure& measure = {},
                                 const Execution& execution = {}) const;

  /// Every pass along each segment, by segment, trajectory and start. A pass is a stretch of a
  /// trajectory whose root mean square gap to the segment is at most `tolerance`;
  /// docs/how-to/searching.md says how the two are matched. Both are measured as they were given,
  /// so the step plays no part, and `bmed` is the same as `cbmed`. A file of format version 1 has
  /// only resampled points, and refuses a tolerance under its step.
  [[nodiscard]] std::vector<Pass> find(const Trajectories& segments, double tolerance,
                                       const Measure& measure = {Metric::cbmed},
                                       const Execution& execution = {}) const;

  /// A copy of these trajectories, as they were resampled.
  [[nodiscard]] Trajectories take(const IndicesView& indices,
                                  const Execution& execution = {}) const;
  /// A copy of them as they were before that, if the index resampled them and has kept them.
  [[nodiscard]] std::optional<Trajectories> take_given(const IndicesView& indices,
                                                       const Execution& execution = {}) const;

  [[nodiscard]] Index size() const;
  /// The number of trajectories that have one point.
  [[nodiscard]] Index too_short() const;
  [[nodiscard]] std::optional<double> step() const;
  [[nodiscard]] bool has_times() const;
  /// The attachments of an opened file. They last as long as the index.
  [[nodiscard]] std::string_view description() const;
  [[nodiscard]] std::string_view ids() const;

  /// For the library's own use.
  struct Contents;
  explicit RouteIndex(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}
  [[nodiscard]] const Contents& contents() const { return *contents_; }

 private:
  std::shared_ptr<const Contents> contents_;
};

}  // namespace trajkit
