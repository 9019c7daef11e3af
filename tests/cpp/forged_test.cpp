// Files that pass their checksums but are wrong. Under the sanitizers this shows most.

#include <array>
#include <random>

#include "expect.hpp"
#include "fuzz/forgery.hpp"

namespace {

using namespace forgery;

void sound_files_are_not_refused() {
  for (unsigned kind = 0; kind < 6; ++kind) {
    expect(use_index(forge_index(kind, {})), "index " + std::to_string(kind) + " can be used");
  }
  expect(use_weights(forge_weights({})), "the weights can be used");
  expect(use_routes(forge_routes(0, {})) && use_routes(forge_routes(1, {})), "models can be used");
}

/// Found by the fuzzer: the bases were NaN, and completion then read before the start of a track.
void an_estimator_that_overflows_is_refused() {
  const std::uint64_t largest_floats = (500 << 8) + 18;
  expect(!use_weights(forge_weights({{148, Change::fill, 0, largest_floats}})), "it is refused");
}

/// Found by the fuzzer: two routes start at one row, and `find` took the lengths along the shorter
/// for the longer too, and read past them.
void routes_that_overlap_are_refused() {
  const auto earlier = static_cast<std::uint64_t>(-17);
  expect(!use_index(forge_index(2, {{1, Change::add, 16, earlier}})), "it is refused");
}

/// Found by the fuzzer: a place radius of 0 gave a grid whose cell at the origin was NaN.
void a_model_whose_places_have_no_radius_can_be_used() {
  const std::vector<Edit> zeros{{10, Change::set_word, 0, 0}, {0, Change::set_long, 0x3e00, 0}};
  expect(use_routes(forge_routes(1, zeros)), "it is used");
}

/// A little of what the fuzzers do, for builds that have none.
void edited_files_are_used_or_refused() {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  const auto edits = [&] {
    const std::array<std::uint64_t, 3> words{random(), random(), random()};
    return edits_in({reinterpret_cast<const char*>(words.data()), sizeof words});
  };
  int indexes = 0, weights = 0;
  for (unsigned kind = 0; kind < 300; ++kind)
    indexes += use_index(forge_index(kind, edits())) ? 1 : 0;
  for (int i = 0; i < 40; ++i) weights += use_weights(forge_weights(edits())) ? 1 : 0;
  int models = 0;
  for (unsigned kind = 0; kind < 400; ++kind)
    models += use_routes(forge_routes(kind, edits())) ? 1 : 0;
  expect(models > 40 && models < 360,
         "the edits of models get past the checksum, and some do harm");
  expect(indexes > 30 && indexes < 270 && weights > 4 && weights < 36,
         "the edits get past the checksums, and some do harm");
}

}  // namespace

int main() {
  return run_tests({sound_files_are_not_refused, an_estimator_that_overflows_is_refused,
                    routes_that_overlap_are_refused,
                    a_model_whose_places_have_no_radius_can_be_used,
                    edited_files_are_used_or_refused});
}
