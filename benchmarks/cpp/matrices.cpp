#include <cmath>
#include <memory>
#include <vector>

#include "core/text.hpp"
#include "harness.hpp"
#include "known_offsets.hpp"
#include "motion/random.hpp"
#include "plain_loop.hpp"
#include "routes.hpp"
#include "routes/geometry/cartesian.hpp"
#include "trajkit/trajkit.hpp"

namespace {

using namespace trajkit;

constexpr const char* usage = R"(bench_matrices [FILE.tki ...]

Times pdist under bmed and pbmed against two plain loops over all offsets, which run on one thread.
The floor evaluates only the best offset of each pair, as if it were known.
An item is a pair. With no file it takes 1,500 seeded routes, and 300 arrays of noise. Of your own it
takes the first 5,000:

    trajkit index trips.csv --step 100m -o trips.tki)";

constexpr Index most_routes = 5000;

/// The plain loops get their layout and their output memory for free; trajkit pays for both.
void add_job(const std::string& job, const Trajectories& set, Metric metric) {
  const Measure measure{metric, NoStep{}};
  const auto routes = std::make_shared<std::vector<plain::Route>>();
  for (Index i = 0; i < set.size(); ++i) {
    routes->emplace_back(set[i].data(), set.count(i), set.dimensions());
  }
  const Vector found = pdist(set, measure);
  const auto pairs = static_cast<double>(found.size());
  const auto values = std::make_shared<Vector>(found.size());
  harness::add_threaded(job, pairs,
                        [=](const Execution& execution) { pdist(set, measure, execution); });
  for (const plain::Lanes lanes : {plain::Lanes::points, plain::Lanes::offsets}) {
    const auto loop = [=] {
      plain::pdist(*routes, set.dimensions(), metric == Metric::pbmed, lanes, values->data());
    };
    loop();
    harness::check(((found - *values).array().abs() <= 1e-9 * values->array()).all(),
                   job + " agrees with the plain loop");
    harness::add(job, lanes == plain::Lanes::points ? "plain_points" : "plain_offsets", pairs,
                 loop);
  }
  const auto floor = std::make_shared<harness::KnownOffsets>(set, measure);
  harness::check(std::abs(floor->evaluate().sum() / found.sum() - 1) < 1e-9,
                 job + " agrees with its floor");
  harness::add(job, "floor", pairs, [=] { floor->evaluate(); });
}

/// Uniform random points, which are not resampled. No bound rules an offset of them out.
Trajectories noise() {
  motion::Random random(0);
  std::vector<Matrix> arrays(300);
  for (Matrix& points : arrays)
    points = Matrix::NullaryExpr(20 + random.below(381), 2, [&] { return random.uniform(); });
  return Trajectories(arrays);
}

void add_jobs(const std::string& name, const std::optional<std::string>& file) {
  const Trajectories first =
      harness::pick(harness::routes(file, 1500), [](Index i) { return i < most_routes; });
  const Trajectories set = to_cartesian(harness::resampled(first), {});
  for (const std::string metric : {"bmed", "pbmed"}) {
    add_job(message(name, "/", metric), set, metric_named(metric));
    if (!file) add_job("noise/" + metric, noise(), metric_named(metric));
  }
}

}  // namespace

int main(int count, char** arguments) { return harness::run(count, arguments, usage, add_jobs); }
