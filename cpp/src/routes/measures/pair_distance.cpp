#include "routes/measures/pair_distance.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "routes/geometry/order.hpp"
#include "routes/measures/scoring.hpp"

namespace trajkit {

// A part's coarse copy repays its making only over this many offsets.
constexpr Index min_coarsened_offsets = 128;

PairDistance::Part PairDistance::part_of(const MatrixView& points, bool coarsened) const {
  Part part;
  part.segment_norm = segment_norm_of(points, checkpoint_);
  if (measure_.either_direction) part.reversed = points.colwise().reverse();
  if (const Index size = coarse_size(points.rows()); coarsened && size > 0) {
    for (int direction = 0; direction < (measure_.either_direction ? 2 : 1); ++direction) {
      part.coarse[direction].resize(size, points.cols());
      coarsen({direction == 0 ? points.data() : part.reversed.data(), points.rows(), points.cols()},
              part.coarse[direction].data(), checkpoint_);
    }
  }
  return part;
}

double PairDistance::between(const MatrixView& points, const Part& part, const RouteTables& tables,
                             double limit) {
  const kernels::Route& route = tables.route();
  spans_.resize(std::max<std::size_t>(spans_.size(), (route.size / 2) + 2));
  const kernels::Workspace workspace{spans_.data(), nullptr, spend_from, &checkpoint_};
  const kernels::Scale scale = scale_of(measure_, points.rows(), route.size);
  const double ceiling = cost_above(limit, scale);
  double least = ceiling;
  for (int direction = 0; direction < (measure_.either_direction ? 2 : 1); ++direction) {
    const kernels::Part shorter{direction == 0 ? points.data() : part.reversed.data(),
                                part.coarse[direction].data(), points.rows(), part.segment_norm};
    least = kernels_.least_cost(route, shorter, objective_of(measure_), least, workspace);
  }
  return least < ceiling ? distance_of(least, scale) : std::numeric_limits<double>::infinity();
}

double PairDistance::to(const MatrixView& other, double limit) {
  require_table_memory(std::max(own_.rows(), other.rows()), 1);
  const Index offsets = std::abs(other.rows() - own_.rows());
  const bool is_part = precedes(own_, other);
  const bool coarsened = is_part ? repays_coarsening(other.rows(), own_.rows(), 1, offsets)
                                 : offsets >= min_coarsened_offsets;
  Own& own = own_forms_[coarsened ? 1 : 0];
  if (is_part) {
    if (!own.part) own.part = part_of(own_, coarsened);
    const RouteTables tables(other, own_.rows(), coarsened ? own_.rows() : 0, false, checkpoint_);
    return between(own_, *own.part, tables, limit);
  }
  if (!own.tables) {
    own.tables.emplace(own_, 1, coarsened ? own_.rows() - min_coarsened_offsets : 0, false,
                       checkpoint_);
  }
  return between(other, part_of(other, coarsened), *own.tables, limit);
}

}  // namespace trajkit
