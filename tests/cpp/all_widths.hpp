#pragma once

#include <string>
#include <vector>

#include "core/dispatch.hpp"

/// A kernel at the widest width in baseline instructions, and in each set that runs here.
template <class Kernel>
std::vector<const Kernel*> all_widths() {
  std::vector<const Kernel*> found{&Kernel::wide};
  for (const std::string& name : trajkit::instruction_sets())
    found.push_back(&trajkit::kernel_for<Kernel>({1, name, {}}));
  return found;
}
