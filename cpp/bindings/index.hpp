#pragma once

#include <pybind11/pybind11.h>

namespace trajkit {

void bind_index(pybind11::module_& module);

}  // namespace trajkit
