#pragma once

#include <pybind11/pybind11.h>

namespace trajkit::motion {

void bind(pybind11::module_& module);

}  // namespace trajkit::motion
