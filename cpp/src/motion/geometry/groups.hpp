#pragma once

#include <vector>

#include "motion/geometry/advisor.hpp"
#include "motion/geometry/models.hpp"
#include "motion/geometry/pieces.hpp"

namespace trajkit::motion {

/// Pieces as they are merged, with all that the judge is told about any two groups. A group keeps
/// the number of one of its pieces.
class Groups {
 public:
  /// `weights` has one for each track, for fitting.
  Groups(const Views& views, const Pieces& pieces, const std::vector<float>& weights,
         const Execution& execution);

  [[nodiscard]] const Members& tracks(Index group) const { return groups_[group].tracks; }
  [[nodiscard]] const Members& pieces(Index group) const { return groups_[group].pieces; }

  /// The affinity between two groups, over the product of their totals.
  [[nodiscard]] float closeness(Index i, Index j) const {
    return links_(i, j) * groups_[i].share * groups_[j].share;
  }

  /// The inputs for `are_one`.
  void compare(Index one, Index other, Inputs inputs);

  void merge(Index kept, Index absorbed);

 private:
  /// The judge sees where two groups lie in the best cuts into 2 to this many.
  static constexpr Index cuts = 6;

  template <Index Size>
  using Row = Eigen::Array<float, 1, Size, Eigen::RowMajor | Eigen::DontAlign>;

  struct Group {
    Members pieces, tracks;
    /// Its first few tracks, which stand for it in every fit. So a small group cannot hide in a
    /// fit with a large one, and the cost does not grow with the scene.
    Members witnesses;
    Models models;
    Row<cuts> place = Row<cuts>::Zero();
    Misfit misfit = Misfit::Zero();
    Row<10> traits = Row<10>::Zero();
    float outward = 0;  ///< its links to all other groups
    float share = 0;    ///< 1 over those and its own
  };

  void describe(Index number);
  void compare_fits(const Group& a, const Group& b, Inputs& inputs);
  void compare_paths(const Group& a, const Group& b, Inputs& inputs) const;
  void compare_links(Index i, Index j, Inputs& inputs) const;

  const Views& views_;
  const std::vector<float>& weights_;
  Eigen::MatrixXf links_, bonds_;
  std::vector<Group> groups_;
  Models joint_;
  Members both_;  // the tracks that it is fitted to
  Misfit noise_;
  Row<cuts + 3> scene_;
};

}  // namespace trajkit::motion
