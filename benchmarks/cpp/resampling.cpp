#include <stdexcept>

#include "harness.hpp"
#include "routes.hpp"
#include "routes/geometry/cartesian.hpp"
#include "trajkit/trajkit.hpp"

namespace {

using namespace trajkit;

constexpr const char* usage = R"(bench_resampling [FILE.tki ...]

Times suggest_step, and resample at that step. An item is a point that is read.
With no file it takes 50,000 seeded routes. For your own:

    trajkit index trips.csv --step none -o trips.tki)";

void add_jobs(const std::string& name, const std::optional<std::string>& file) {
  const Trajectories set = harness::routes(file, 50'000);
  if (set.step())
    throw std::invalid_argument(name + " is resampled already; index it with --step none");
  const Trajectories measured = to_cartesian(harness::resampled(set), {});
  const double step = suggest_step(set);
  for (Index i = 0; i < measured.size(); ++i) {
    const Index steps = measured.count(i) - 1;
    const Vector lengths =
        (measured[i].bottomRows(steps) - measured[i].topRows(steps)).rowwise().norm();
    harness::check(((lengths.array() - step).abs() < 1e-4 * step).all(), "points are a step apart");
  }
  const auto points = static_cast<double>(set.count());
  harness::add_threaded(name + "/suggest_step", points,
                        [=](const Execution& execution) { suggest_step(set, execution); });
  harness::add_threaded(name + "/resample", points,
                        [=](const Execution& execution) { resample(set, step, execution); });
}

}  // namespace

int main(int count, char** arguments) { return harness::run(count, arguments, usage, add_jobs); }
