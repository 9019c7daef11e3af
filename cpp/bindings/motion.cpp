#include "motion.hpp"

#include <pybind11/eigen.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <utility>

#include "trajkit/trajkit.hpp"

namespace py = pybind11;

namespace trajkit::motion {
namespace {

using Parameters = py::array_t<float, py::array::c_style>;
using Release = py::call_guard<py::gil_scoped_release>;

Model from_parameters(const Parameters& values) {
  return Model({values.data(), values.data() + values.size()});
}

Parameters to_parameters(const Model& model) {
  return Parameters(static_cast<Index>(model.parameters().size()), model.parameters().data());
}

}  // namespace

void bind(py::module_& module) {
  py::class_<Model>(module, "Model")
      .def(py::init(&from_parameters))
      .def(py::pickle([](const Model& model) { return py::bytes(model.bytes()); },
                      [](const py::bytes& bytes) { return Model::parse(std::string_view(bytes)); }))
      .def_static("load", &Model::load)
      .def("on_libtorch", &Model::on_libtorch)
      .def("parameters", &to_parameters)
      .def("bytes", [](const Model& model) { return py::bytes(model.bytes()); });

  module.def("embed", &embed, Release());
  module.def("estimate_bases", &estimate_bases, Release());
  module.def("complete", &complete, Release());
  module.def("segment", &segment, Release());
  module.def(
      "fit_subspaces",
      [](const Tracks& tracks, const Eigen::Ref<const Indices>& labels, const Model& model,
         const Execution& execution) {
        Subspaces found = fit_subspaces(tracks, labels, model, execution);
        return std::pair(std::move(found.bases), std::move(found.residuals));
      },
      Release());
}

}  // namespace trajkit::motion
