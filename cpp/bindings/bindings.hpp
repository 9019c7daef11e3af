#pragma once

// Every file of the module must see the same type casters, so they are included here.

#include <pybind11/eigen.h>
#include <pybind11/functional.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "trajkit/trajkit.hpp"

namespace trajkit {

namespace py = pybind11;
using namespace py::literals;

template <class T>
using Array = py::array_t<T, py::array::c_style>;
using IndexArray = Eigen::Ref<const Indices>;
using Release = py::call_guard<py::gil_scoped_release>;

template <class Work>
auto without_gil(Work work) {
  const py::gil_scoped_release release;
  return work();
}

template <class Row>
py::array_t<Row> as_table(const std::vector<Row>& rows) {
  return py::array_t<Row>(static_cast<py::ssize_t>(rows.size()), rows.data());
}

template <class Row>
std::vector<Row> as_rows(const Array<Row>& table) {
  return {table.data(), table.data() + table.size()};
}

void bind_cluster(py::module_& module);
void bind_corridors(py::module_& module);
void bind_deviations(py::module_& module);
void bind_fixes(py::module_& module);
void bind_index(py::module_& module);
void bind_legs(py::module_& module);
void bind_motion(py::module_& module);
void bind_small_pair(py::module_& module);

}  // namespace trajkit
