// The index from C++ alone: against cdist, from several threads, and through its file.

#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <future>
#include <stdexcept>
#include <system_error>
#include <vector>

#include "expect.hpp"
#include "scenes.hpp"

namespace {

using namespace trajkit;
namespace fs = std::filesystem;

fs::path folder;

void finds_what_cdist_does() {
  const Trajectories known = waves(500, 0);
  const Trajectories queries = waves(20, 1000);
  const RouteIndex index(known, 0.7);
  const auto check = [&](Metric metric) {
    const Matrix all = cdist(queries, known, {metric, 0.7});
    const Neighbours found = index.query(queries, 3, {metric});
    for (Index i = 0; i < queries.size(); ++i) {
      std::vector<double> row(all.row(i).begin(), all.row(i).end());
      std::sort(row.begin(), row.end());
      for (Index rank = 0; rank < 3; ++rank) {
        const Index entry = found.offsets[i] + rank;
        expect(found.distances[entry] == row[rank] && all(i, found.indices[entry]) == row[rank],
               "the nearest are those of cdist");
      }
    }
  };
  std::vector<std::future<void>> callers;
  for (const Metric metric : {Metric::pbmed, Metric::bmed, Metric::cbmed}) {
    callers.push_back(std::async(std::launch::async, check, metric));
  }
  for (auto& caller : callers) caller.get();
}

void passes_over_a_group() {
  const Trajectories lines(
      {Matrix{{0, 0}, {9, 0}}, Matrix{{0, 1}, {9, 1}}, Matrix{{0, 5}, {9, 5}}});
  const Indices groups{{7, 7, 8}};
  const IndicesView view(groups.data(), 3);
  const Neighbours found = RouteIndex(lines, 1.0).search(lines, {1, {}, view, view});
  expect(found.indices == Indices{{2, 2, 1}}, "each finds the nearest of another group");
}

void segments_longer_than_the_stated_step_are_still_found() {
  const std::vector<double> points{0,   0,  50,  0,   100, 0,   150, 0,
                                   150, 50, 150, 100, 100, 100, 50,  100};
  const std::vector<Index> offsets{0, 8};
  const Trajectories set(Buffers{points.data(), offsets.data(), nullptr, 1, 2, Frame::planar, 1.0});
  expect(RouteIndex(set).find(set, 0).size() == 1, "a route passes along itself");
}

void a_corner_is_found_after_the_buffers_are_gone() {
  std::vector<double> points{0, 0, 10200, 0, 10200, 10000};
  const std::vector<Index> offsets{0, 3};
  const RouteIndex index(
      Trajectories(Buffers{points.data(), offsets.data(), nullptr, 1, 2, Frame::planar, {}}));
  std::fill(points.begin(), points.end(), 0);
  const std::vector<Pass> passes = index.find(Trajectories({Matrix{{10200, 0}}}), 30);
  expect(passes.size() == 1 && passes[0].start == 10200, "it is found, and at its place");
}

void a_route_and_its_reverse_are_nearest_either_way() {
  const std::vector<Matrix> arrays = wave_arrays(30, 0, 1, 2);
  std::vector<Matrix> reversed = arrays;
  for (Matrix& points : reversed) points.colwise().reverseInPlace();
  const Measure either{Metric::pbmed, 0.7, true};
  const Neighbours found =
      RouteIndex(Trajectories(arrays), 0.7).query(Trajectories(reversed), 1, either);
  expect(found.distances.isZero(0), "the index finds each at 0");
  expect(cdist(Trajectories(reversed), Trajectories(arrays), either).diagonal().isZero(0),
         "as does cdist");
}

void comes_back_from_its_file() {
  const Trajectories known = waves(200, 0);
  const RouteIndex built(known, 0.7);
  built.save(folder / "a.tki", {"about", "names"});
  const RouteIndex opened = RouteIndex::open(folder / "a.tki");
  expect(opened.step() == 0.7 && opened.description() == "about" && opened.ids() == "names",
         "the step and the attachments come back");
  expect(opened.graph({4}).indices == built.graph({4}).indices, "the graph is the same");
  fs::copy_file(folder / "a.tki", folder / "cut.tki");
  fs::resize_file(folder / "cut.tki", 5000);
  expect(throws<std::invalid_argument>("cut short", [] { RouteIndex::open(folder / "cut.tki"); }),
         "a truncated file is refused");
  fs::remove(folder / "cut.tki");
}

void a_file_past_the_limit_is_refused() {
  fs::copy_file(folder / "a.tki", folder / "vast.tki");
  fs::resize_file(folder / "vast.tki", max_index_bytes + 1);
  const bool refused =
      throws<TooLarge>("limit of 1 TB", [] { RouteIndex::open(folder / "vast.tki"); });
  fs::remove(folder / "vast.tki");
  expect(refused, "a file of holes is refused by its size");
}

void a_failed_save_leaves_the_old_file() {
  const RouteIndex large(waves(2000, 0), 0.7);
  std::signal(SIGXFSZ, SIG_IGN);
  const rlimit limit{100'000, 100'000};
  setrlimit(RLIMIT_FSIZE, &limit);
  expect(throws<std::system_error>("a.tki", [&] { large.save(folder / "a.tki"); }),
         "the error names the file");
  expect(RouteIndex::open(folder / "a.tki").size() == 200, "the old file is whole");
  expect(std::distance(fs::directory_iterator(folder), {}) == 1, "no draft is left");
}

void make_folder() {
  fs::remove_all(folder);
  fs::create_directories(folder);
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) return 2;
  folder = arguments[1];
  return run_tests({make_folder, finds_what_cdist_does, passes_over_a_group,
                    segments_longer_than_the_stated_step_are_still_found,
                    a_corner_is_found_after_the_buffers_are_gone,
                    a_route_and_its_reverse_are_nearest_either_way, comes_back_from_its_file,
                    a_file_past_the_limit_is_refused, a_failed_save_leaves_the_old_file});
}
