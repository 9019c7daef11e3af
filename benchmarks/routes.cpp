// Times `pdist` against the plain loop over all offsets, on one thread.
//
//     trajkit_benchmarks [Google Benchmark's flags] [SET.bin ...]
//
// A set holds resampled points, as export_sets.py writes them. With none, seeded routes are used.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "plain_loop.hpp"
#include "trajkit/trajkit.hpp"

namespace {

using trajkit::Index;
using trajkit::Trajectories;

constexpr int repetitions = 3;

/// The count of trajectories, their dimensions and the size of each as int64; then the points.
Trajectories load(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const auto read = [&](auto* to, Index count) {
    if (!file.read(reinterpret_cast<char*>(to), count * Index{sizeof *to})) {
      throw std::runtime_error(path + " is missing or cut short");
    }
  };
  Index shape[2];
  read(shape, 2);
  std::vector<Index> sizes(shape[0]);
  read(sizes.data(), shape[0]);
  std::vector<trajkit::Matrix> arrays;
  for (const Index size : sizes) read(arrays.emplace_back(size, shape[1]).data(), size * shape[1]);
  return Trajectories(arrays);
}

/// Winding routes of 20 to 300 steps that start in one square.
Trajectories seeded_routes() {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): runs are to be repeatable.
  std::uniform_real_distribution<double> unit;
  std::vector<trajkit::Matrix> arrays;
  for (int i = 0; i < 1500; ++i) {
    trajkit::Matrix& points = arrays.emplace_back(std::lround(20 * std::pow(15, unit(random))), 2);
    points.row(0) << 100 * unit(random), 100 * unit(random);
    double heading = 7 * unit(random);
    for (Index k = 1; k < points.rows(); ++k) {
      heading += unit(random) - 0.5;
      points.row(k) = points.row(k - 1) + Eigen::RowVector2d(std::cos(heading), std::sin(heading));
    }
  }
  return Trajectories(arrays);
}

void add(const std::string& name, const std::function<void()>& run) {
  const auto body = [run](benchmark::State& state) {
    while (state.KeepRunning()) run();
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps what it registers.
  benchmark::RegisterBenchmark(name.c_str(), body)
      ->Unit(benchmark::kMillisecond)
      ->UseRealTime()
      ->Repetitions(repetitions);
}

/// Checks that all three ways agree, and registers them. The plain loops get their layout and their
/// output memory for free; trajkit pays for both.
void add_case(const std::string& name, const Trajectories& set, trajkit::Metric metric) {
  const auto ours = [=] { return trajkit::pdist(set, {metric, trajkit::NoStep{}}, {1, {}, {}}); };
  const auto routes = std::make_shared<std::vector<plain::Route>>();
  for (Index i = 0; i < set.size(); ++i) {
    routes->emplace_back(set[i].data(), set.count(i), set.dimensions());
  }
  const trajkit::Vector found = ours();
  const auto values = std::make_shared<trajkit::Vector>(found.size());
  add(name + "/trajkit", [=] { benchmark::DoNotOptimize(ours()); });
  for (const plain::Lanes lanes : {plain::Lanes::points, plain::Lanes::offsets}) {
    const auto loop = [=] {
      plain::pdist(*routes, set.dimensions(), metric == trajkit::Metric::pbmed, lanes,
                   values->data());
    };
    loop();
    if (!((found - *values).array().abs() <= 1e-9 * values->array()).all()) {
      throw std::runtime_error(name + ": trajkit and the plain loop disagree");
    }
    add(name + (lanes == plain::Lanes::points ? "/plain_points" : "/plain_offsets"), loop);
  }
}

/// Ends with the ratios of the best times.
class RatioReporter : public benchmark::ConsoleReporter {
 public:
  RatioReporter() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      ConsoleReporter::ReportRuns({run});
      const std::string& name = run.run_name.function_name;
      const std::size_t slash = name.rfind('/');
      const double time = run.GetAdjustedRealTime();
      double& best =
          best_[name.substr(0, slash)].try_emplace(name.substr(slash + 1), time).first->second;
      best = std::min(best, time);
    }
  }

  void Finalize() override {
    std::printf("\n%-16s %12s %18s %18s\n", "case", "trajkit, ms", "x plain_points",
                "x plain_offsets");
    for (auto& [name, times] : best_) {
      if (times.size() < 3) continue;
      const double ours = times["trajkit"];
      std::printf("%-16s %12.1f %18.1f %18.1f\n", name.c_str(), ours, times["plain_points"] / ours,
                  times["plain_offsets"] / ours);
    }
  }

 private:
  std::map<std::string, std::map<std::string, double>> best_;
};

void add_set(const std::string& name, const Trajectories& set) {
  for (const char* metric : {"bmed", "pbmed"}) {
    add_case(name + "/" + metric, set, trajkit::metric_named(metric));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  benchmark::AddCustomContext("instruction set", trajkit::instruction_sets().back());
  for (int i = 1; i < argc; ++i) add_set(std::filesystem::path(argv[i]).stem(), load(argv[i]));
  if (argc == 1) add_set("seeded", seeded_routes());
  RatioReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
