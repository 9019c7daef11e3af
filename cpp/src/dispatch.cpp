#include "dispatch.hpp"

#include <stdexcept>
#include <string>
#include <vector>

namespace trajkit {
namespace {

struct Choice {
  std::string name;
  const kernels::InstructionSet* set;
};

const std::vector<Choice>& choices() {
  static const std::vector<Choice> found = [] {
    std::vector<Choice> list{{"baseline", &kernels::baseline}};
#ifdef TRAJKIT_X86_KERNELS
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
      list.push_back({"avx2", &kernels::avx2});
      if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
          __builtin_cpu_supports("avx512vl")) {
        list.push_back({"avx512", &kernels::avx512});
      }
    }
#endif
    return list;
  }();
  return found;
}

const kernels::InstructionSet& named(const std::string& name) {
  if (name.empty()) return *choices().back().set;
  std::string known;
  for (const Choice& choice : choices()) {
    if (choice.name == name) return *choice.set;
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
  const kernels::InstructionSet& set = named(execution.instruction_set);
  return dimensions == 2 ? set.planar : set.spatial;
}

}  // namespace trajkit
