#include <algorithm>

#include "routes/corridors/sample.hpp"

namespace trajkit::corridors {
namespace {

// References are taken in batches, until their runs hold so many points for each of the sample, and
// so many in all.
constexpr Index batch_size = 16;
constexpr Index run_points_per_point = 64;
constexpr Index min_run_points = 2'000'000;
// A window is no reference if all but so many steps at its ends follow an earlier one.
constexpr Index end_steps = 2;
// A reference is moved to the middle of about so many runs at each point.
constexpr Index centring_runs = 24;
// So many steps at each end of a run, where it joins or leaves, do not move a reference.
constexpr int joining_steps = 3;

/// Moves each point sideways to the mean of the runs beside it. Long runs count more.
void centre_line(Line& line, const Runs& runs, const Line& points) {
  const int last = static_cast<int>(line.size()) - 1;
  Line shifts(line.size(), Point<3>::Zero());
  std::vector<double> weights(line.size());
  for (const Run& run : runs.runs) {
    const double weight = run.last - run.first;
    const int end = run.last == last ? last : run.last - joining_steps;
    for (int i = run.first == 0 ? 0 : run.first + joining_steps; i <= end; ++i) {
      shifts[i] += weight * (points[runs.at(run, i)] - line[i]);
      weights[i] += weight;
    }
  }
  for (int i = 0; i <= last; ++i) {
    const Point<3> ahead = (line[std::min(i + 2, last)] - line[std::max(i - 2, 0)]).normalized();
    shifts[i] -= shifts[i].dot(ahead) * ahead;
  }
  for (int i = 0; i <= last; ++i) {
    if (weights[i] > 0) line[i] += shifts[i] / weights[i];
  }
}

std::vector<int> lap_limits(const Line& line, double tolerance) {
  const int last = static_cast<int>(line.size()) - 1;
  std::vector<int> limits(line.size(), last);
  for (int i = 0; i < last; ++i) {
    const auto distance = [&](int j) { return (line[j] - line[i]).norm(); };
    for (int j = i + min_steps; j < last; ++j) {
      const double apart = distance(j);
      if (apart <= tolerance && apart <= distance(j + 1) &&
          (line[j + 1] - line[j]).dot(line[i + 1] - line[i]) > 0) {
        limits[i] = j;
        break;
      }
      // A step is about half of the tolerance, so it cannot be back sooner.
      j += static_cast<int>(std::clamp<double>((apart / tolerance) - 2, 0, last));
    }
  }
  return limits;
}

std::vector<Reference> choose_in_batches(const Sample& sample, double tolerance,
                                         const Execution& execution, Checkpoint& between) {
  const Index size = size_of(sample.points());
  const auto& windows = sample.windows();
  // For each point, the farthest that a run through it gets.
  std::vector<std::int32_t> reached(size);
  std::vector<Reference> references;
  Index budget = std::max(run_points_per_point * size, min_run_points);
  for (auto window = windows.begin(); window != windows.end() && budget > 0;) {
    std::vector<Reference> batch;
    for (; window != windows.end() && size_of(batch) < batch_size; ++window) {
      if (reached[window->first + end_steps] >= window->second - end_steps) continue;
      batch.push_back({sample.line_of(*window), {}, {}});
    }
    parallel_each(
        "comparing trips", size_of(batch), 5e5, execution, [&](Index k, auto& checkpoint) {
          auto& [line, runs, limits] = batch[k];
          centre_line(line, sample.runs_along(line, checkpoint, centring_runs), sample.points());
          runs = sample.runs_along(line, checkpoint);
          if (size_of(runs.runs) < min_passes) return;
          runs.points.shrink_to_fit();
          limits = lap_limits(line, tolerance);
        });
    // A batch may be over before its first report, which is what lets Ctrl-C through.
    between.spend(Checkpoint::interval + 1);
    for (Reference& reference : batch) {
      const Runs& runs = reference.runs;
      budget -= size_of(runs.points);
      if (reference.limits.empty()) continue;
      for (const Run& run : runs.runs) {
        for (Index k = run.from; k < run.to; ++k) reached[k] = std::max(reached[k], run.to);
      }
      references.push_back(std::move(reference));
    }
  }
  return references;
}

}  // namespace

std::vector<Reference> choose_references(const Sample& sample, double tolerance,
                                         const Execution& execution) {
  std::vector<Reference> references;
  run_serially("comparing trips", execution, [&](Checkpoint& checkpoint) {
    references = choose_in_batches(sample, tolerance, execution, checkpoint);
  });
  return references;
}

}  // namespace trajkit::corridors
