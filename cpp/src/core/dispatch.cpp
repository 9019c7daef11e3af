#include "core/dispatch.hpp"

#include <stdexcept>
#include <string>
#include <vector>

namespace trajkit {
namespace {

/// The instruction sets that this processor can run, narrowest first.
const std::vector<std::string>& supported_sets() {
  static const std::vector<std::string> found = [] {
    std::vector<std::string> names{"baseline"};
#ifdef __x86_64__
    // A caller's static initialiser may get here before the compiler's own has run.
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return names;
    names.emplace_back("avx2");
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl")) {
      names.emplace_back("avx512");
    }
#endif
    return names;
  }();
  return found;
}

}  // namespace

std::vector<std::string> instruction_sets() { return supported_sets(); }

std::size_t instruction_set_index(const Execution& execution) {
  const std::vector<std::string>& names = supported_sets();
  const std::string& name = execution.instruction_set;
  if (name.empty()) return names.size() - 1;
  std::string known;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) return i;
    known += (known.empty() ? "" : ", ") + names[i];
  }
  throw std::invalid_argument("instruction set \"" + name + "\" does not run here; use one of " +
                              known);
}

}  // namespace trajkit
