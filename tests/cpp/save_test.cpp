// What `RouteIndex::save` does to the file that it replaces. Usage: save_test FOLDER

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <iterator>
#include <string>
#include <system_error>
#include <vector>

#include "expect.hpp"
#include "scenes.hpp"

namespace {

using namespace trajkit;
namespace fs = std::filesystem;

fs::path folder;

/// The only file in the folder, with an index of one route.
fs::path old_file(mode_t mode) {
  fs::remove_all(folder);
  fs::create_directories(folder);
  fs::path path = folder / "a.tki";
  RouteIndex(waves(1, 0)).save(path);
  chmod(path.c_str(), mode);
  return path;
}

void a_replaced_file_keeps_its_mode() {
  for (const mode_t mode : {0600, 0664}) {
    const fs::path path = old_file(mode);
    RouteIndex(waves(2, 0)).save(path);
    expect(RouteIndex::open(path).size() == 2 &&
               static_cast<mode_t>(fs::status(path).permissions()) == mode,
           "the new file has the old mode");
  }
}

void a_read_only_file_is_refused() {
  const fs::path path = old_file(0444);
  expect(throws<std::system_error>("read-only", [&] { RouteIndex(waves(2, 0)).save(path); }) &&
             RouteIndex::open(path).size() == 1,
         "a read-only file stays");
}

void a_link_leads_to_the_new_file() {
  const fs::path path = old_file(0600);
  fs::create_symlink("a.tki", folder / "link.tki");
  RouteIndex(waves(2, 0)).save(folder / "link.tki");
  expect(fs::is_symlink(folder / "link.tki") && RouteIndex::open(path).size() == 2,
         "the file behind a link is replaced");
}

void the_draft_of_a_process_with_the_same_id_is_left_alone() {
  const fs::path path = old_file(0644);
  constexpr int others = 100;
  for (int number = 0; number < others; ++number) {
    std::ofstream(path.string() + "." + std::to_string(getpid()) + "." + std::to_string(number) +
                  ".part");
  }
  RouteIndex(waves(2, 0)).save(path);
  expect(std::distance(fs::directory_iterator(folder), {}) == others + 1, "no draft is taken over");
}

void threads_leave_one_whole_file() {
  const fs::path path = old_file(0644);
  std::vector<std::future<void>> writers;
  for (const int count : {20, 30, 40, 50}) {
    writers.push_back(
        std::async(std::launch::async, [&path, count] { RouteIndex(waves(count, 0)).save(path); }));
  }
  for (auto& writer : writers) writer.get();
  const RouteIndex index = RouteIndex::open(path);
  expect(index.size() >= 20 && index.graph({1}).indices.size() == index.size() &&
             std::distance(fs::directory_iterator(folder), {}) == 1,
         "one writer's file is left");
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) return 2;
  folder = arguments[1];
  return run_tests(
      {a_replaced_file_keeps_its_mode, a_read_only_file_is_refused, a_link_leads_to_the_new_file,
       the_draft_of_a_process_with_the_same_id_is_left_alone, threads_leave_one_whole_file});
}
