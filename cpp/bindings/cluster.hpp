#pragma once

#include <pybind11/pybind11.h>

namespace trajkit {

void bind_cluster(pybind11::module_& module);

}  // namespace trajkit
