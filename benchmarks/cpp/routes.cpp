#include "routes.hpp"

#include <cmath>
#include <cstdio>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

#include "motion/random.hpp"
#include "routes/geometry/storage.hpp"
#include "trajkit/trajkit.hpp"

namespace harness {

using namespace trajkit;

Trajectories routes(const std::optional<std::string>& file, Index count) {
  if (file) {
    const RouteIndex index = RouteIndex::open(*file);
    if (index.size() < 2) throw std::invalid_argument(*file + " has fewer than two routes");
    Indices all(index.size());
    std::iota(all.begin(), all.end(), 0);
    return index.take({all.data(), all.size()});
  }
  trajkit::motion::Random random(1);
  const auto unit = [&] { return random.uniform(); };
  std::vector<Matrix> arrays;
  for (Index i = 0; i < count; ++i) {
    Matrix& points = arrays.emplace_back(std::lround(20 * std::pow(15, unit())), 2);
    for (const int axis : {0, 1}) points(0, axis) = 100 * unit();
    double heading = 7 * unit();
    for (Index k = 1; k < points.rows(); ++k) {
      heading += unit() - 0.5;
      points.row(k) = points.row(k - 1) + Eigen::RowVector2d(std::cos(heading), std::sin(heading));
    }
  }
  return Trajectories(arrays);
}

Trajectories resampled(const Trajectories& set) {
  const double step = suggest_step(set);
  Trajectories result = resample(set, step);
  std::printf("%s routes with %s points at a step of %g\n", std::to_string(result.size()).c_str(),
              std::to_string(result.count()).c_str(), step);
  return result;
}

Trajectories pick(const Trajectories& set, const std::function<bool(Index)>& wanted) {
  std::vector<Index> rows, offsets{0};
  for (Index i = 0; i < set.size(); ++i) {
    if (!wanted(i)) continue;
    for (Index row = set.offsets()[i]; row < set.offsets()[i + 1]; ++row) rows.push_back(row);
    offsets.push_back(static_cast<Index>(rows.size()));
  }
  Storage copy{set.points()(rows, Eigen::seqN(0, set.dimensions())),
               IndicesView(offsets.data(), static_cast<Index>(offsets.size())),
               {}};
  return std::move(copy).finish(set.frame(), set.step());
}

}  // namespace harness
