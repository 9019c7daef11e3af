#include "motion.hpp"

#include <pybind11/eigen.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <tuple>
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
  module.def(
      "segment",
      [](const Tracks& tracks, std::optional<Index> n_motions, const Model& model,
         const Execution& execution) {
        Segmentation found = segment(tracks, n_motions, model, execution);
        return std::tuple(std::move(found.labels), std::move(found.subspaces), std::move(found.residuals));
      },
      Release());
}

}  // namespace trajkit::motion
