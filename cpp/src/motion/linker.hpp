#pragma once

#include <optional>
#include <unordered_map>

#include "core/index_list.hpp"

namespace trajkit::motion {

/// Carries the labels of motions from one window of a clip to the next. A track remembers the last
/// body that it moved with, so a body that stops and moves again gets its own label back.
class Linker {
 public:
  /// With a count of motions there are never more labels than that.
  explicit Linker(std::optional<Index> n_motions) : limit_(n_motions) {}

  /// The label of each track, from its group in this window. Both 0 and -1 stay as they are.
  Indices link(const Indices& ids, const Indices& groups);

  /// The places among these tracks of those that have been on a body.
  [[nodiscard]] IndexList have_moved(const Indices& ids) const;

  /// All bodies are new from here on.
  void forget() { last_.clear(); }

 private:
  std::optional<Index> limit_;
  Index made_ = 1;
  std::unordered_map<Index, Index> last_;  // for the tracks of the last window; 0 for no body
};

}  // namespace trajkit::motion
