#pragma once

#include <pybind11/pybind11.h>

namespace trajkit {

/// Ordering and cleaning the fixes of a table.
void bind_fixes(pybind11::module_& module);

}  // namespace trajkit
