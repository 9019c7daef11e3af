#include "routes/index/contents.hpp"

namespace trajkit {

index::Run RouteIndex::Contents::rows(Index trajectory) const {
  const Index* ends = offsets.read(trajectory, 2);
  if (ends[0] < 0 || ends[1] <= ends[0] || ends[1] > points.size / facts.dimensions) {
    offsets.refuse();
  }
  return {ends[0], ends[1] - ends[0]};
}

MatrixView RouteIndex::Contents::points_at(index::Run run) const {
  const MatrixView view(points.read(run.begin * facts.dimensions, run.count * facts.dimensions),
                        run.count, facts.dimensions);
  if (points.pages && !(view.array().abs() <= 2 * max_coordinate).all()) points.refuse();
  return view;
}

}  // namespace trajkit
