#include "dispatch.hpp"

#include <stdexcept>
#include <string>
#include <vector>

namespace trajkit {
namespace kernels {
extern const ClassicalKernels baseline_classical, avx2_classical, avx512_classical;
extern const OffsetKernels baseline_offsets, avx2_offsets, avx512_offsets;
extern const WalkKernel baseline_walks, avx2_walks, avx512_walks;
extern const MergeKernel baseline_merges, avx2_merges, avx512_merges;
extern const ProductKernel baseline_products, avx2_products, avx512_products;
extern const FitKernels baseline_fits, avx2_fits, avx512_fits;
extern const PreferenceKernels baseline_preferences, avx2_preferences, avx512_preferences;
extern const PlaceKernel baseline_places, avx2_places, avx512_places;
extern const SketchKernels baseline_sketches, avx2_sketches, avx512_sketches;
}  // namespace kernels

namespace {

struct Choice {
  std::string name;
  const kernels::OffsetKernels* offsets;
  const kernels::WalkKernel* walks;
  const kernels::ProductKernel* products;
  const kernels::MergeKernel* merges;
  const kernels::ClassicalKernels* classical;
  const kernels::FitKernels* fits;
  const kernels::PreferenceKernels* preferences;
  const kernels::PlaceKernel* places;
  const kernels::SketchKernels* sketches;
};

const std::vector<Choice>& choices() {
  static const std::vector<Choice> found = [] {
    std::vector<Choice> list{{"baseline", &kernels::baseline_offsets, &kernels::baseline_walks,
                              &kernels::baseline_products, &kernels::baseline_merges,
                              &kernels::baseline_classical, &kernels::baseline_fits,
                              &kernels::baseline_preferences, &kernels::baseline_places,
                              &kernels::baseline_sketches}};
#ifdef TRAJKIT_X86_KERNELS
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
      list.push_back({"avx2", &kernels::avx2_offsets, &kernels::avx2_walks, &kernels::avx2_products,
                      &kernels::avx2_merges, &kernels::avx2_classical, &kernels::avx2_fits,
                      &kernels::avx2_preferences, &kernels::avx2_places, &kernels::avx2_sketches});
      if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
          __builtin_cpu_supports("avx512vl")) {
        list.push_back(
            {"avx512", &kernels::avx512_offsets, &kernels::avx512_walks, &kernels::avx512_products,
             &kernels::avx512_merges, &kernels::avx512_classical, &kernels::avx512_fits,
             &kernels::avx512_preferences, &kernels::avx512_places, &kernels::avx512_sketches});
      }
    }
#endif
    return list;
  }();
  return found;
}

const Choice& named(const std::string& name) {
  if (name.empty()) return choices().back();
  std::string known;
  for (const Choice& choice : choices()) {
    if (choice.name == name) return choice;
    known += (known.empty() ? "" : ", ") + choice.name;
  }
  throw std::invalid_argument("instruction set \"" + name + "\" does not run here; use one of " +
                              known);
}

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const Choice& choice : choices()) names.push_back(choice.name);
  return names;
}

const kernels::Kernels& pick_kernels(const Execution& execution, int dimensions) {
  const kernels::OffsetKernels& set = *named(execution.instruction_set).offsets;
  return dimensions == 2 ? set.planar : set.spatial;
}

const kernels::ClassicalKernels& pick_classical_kernels(const Execution& execution) {
  return *named(execution.instruction_set).classical;
}

const kernels::WalkKernel& pick_walk_kernel(const Execution& execution) {
  return *named(execution.instruction_set).walks;
}

const kernels::ProductKernel& pick_product_kernel(const Execution& execution) {
  return *named(execution.instruction_set).products;
}

const kernels::MergeKernel& pick_merge_kernel(const Execution& execution) {
  return *named(execution.instruction_set).merges;
}

const kernels::FitKernels& pick_fit_kernels(const Execution& execution) {
  return *named(execution.instruction_set).fits;
}

const kernels::PreferenceKernels& pick_preference_kernels(const Execution& execution) {
  return *named(execution.instruction_set).preferences;
}

const kernels::PlaceKernel& pick_place_kernel(const Execution& execution) {
  return *named(execution.instruction_set).places;
}

const kernels::SketchKernels& pick_sketch_kernels(const Execution& execution) {
  return *named(execution.instruction_set).sketches;
}

}  // namespace trajkit
