#include <utility>

#include "bindings.hpp"
#include "core/memory.hpp"
#include "motion/network/training_scene.hpp"
#include "motion/scene.hpp"

namespace trajkit {
namespace {

using namespace motion;

Matrix scene_units(const Tracks& tracks, const Execution& execution) {
  const Scene scene(tracks, 1, execution);
  auto units = allocate<Matrix>(static_cast<double>(tracks.rows()), tracks.cols(),
                                "a scaled copy of the tracks", "use fewer tracks");
  Track track;
  for (Index i = 0; i < scene.size(); ++i) {
    scene.read(scene.pixels(i), track);
    units.row(i) = track.reshaped<Eigen::RowMajor>().transpose();
  }
  return units;
}

}  // namespace

void bind_motion(py::module_& module) {
  py::class_<Model>(module, "Model")
      .def(py::init<Tensors>())
      .def(py::pickle([](const Model& model) { return py::bytes(model.bytes()); },
                      [](const py::bytes& bytes) { return Model::parse(std::string_view(bytes)); }))
      .def_static("shipped", &Model::shipped)
      .def_static("load", &Model::load)
      .def("on_libtorch", &Model::on_libtorch)
      .def("tensors", &Model::tensors, py::return_value_policy::copy)
      .def("has_scene_network", &Model::has_scene_network)
      .def("bytes", [](const Model& model) { return py::bytes(model.bytes()); });

  module.def("step_ratio", &step_ratio);
  module.def("mask_placeholders", &mask_placeholders, Release());
  module.def("scene_units", &scene_units, Release());
  module.def("embed", &embed, Release());
  module.def("estimate_bases", &estimate_bases, Release());
  module.def("complete",
             py::overload_cast<const Tracks&, const IndexArray&, const Model&, const Execution&>(
                 &complete),
             Release());
  module.def("segment_by_embedding",
             py::overload_cast<const Tracks&, std::optional<Index>, const Model&, const Execution&>(
                 &segment),
             Release());
  py::enum_<Method>(module, "Method")
      .value("hybrid", Method::hybrid)
      .value("geometry", Method::geometry);
  module.def(
      "segment",
      [](const Tracks& tracks, std::optional<Index> n_motions, std::uint64_t seed, Method method,
         const Model& model, const Execution& execution) {
        Segmentation found = segment(tracks, {n_motions, seed, method, model}, execution);
        return std::pair(std::move(found.labels), std::move(found.confidence));
      },
      Release());
  module.def(
      "fit_subspaces",
      [](const Tracks& tracks, const IndexArray& labels, const Model& model,
         const Execution& execution) {
        Subspaces found = fit_subspaces(tracks, labels, model, execution);
        return std::pair(std::move(found.bases), std::move(found.residuals));
      },
      Release());

  py::class_<TrainingScene>(module, "TrainingScene")
      .def(py::init<Matrix, std::uint64_t>())
      .def("tracks", &TrainingScene::tracks)
      .def("track_inputs", &TrainingScene::track_inputs)
      .def("cut", &TrainingScene::cut)
      .def("represented", &TrainingScene::represented)
      .def("nearest", &TrainingScene::nearest)
      .def("refit", &TrainingScene::refit)
      .def("inputs", &TrainingScene::inputs)
      .def("infer", &TrainingScene::infer);
}

}  // namespace trajkit
