#include <tuple>
#include <utility>

#include "bindings.hpp"
#include "core/memory.hpp"
#include "motion/network/training_scene.hpp"
#include "motion/scene.hpp"
#include "motion/windows.hpp"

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

auto parts_of(Window window) {
  return std::tuple(window.first_frame, std::move(window.ids), std::move(window.tracks),
                    std::move(window.found.labels), std::move(window.found.confidence));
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
  py::enum_<Method>(module, "Method")
      .value("hybrid", Method::hybrid)
      .value("geometry", Method::geometry)
      .value("embedding", Method::embedding);
  py::class_<SegmentOptions>(module, "SegmentOptions")
      .def(py::init<std::optional<Index>, std::uint64_t, Method, Model>())
      .def_readonly("method", &SegmentOptions::method)
      .def_readonly("model", &SegmentOptions::model);
  module.def(
      "segment",
      [](const Tracks& tracks, const SegmentOptions& options, const Execution& execution) {
        Segmentation found = segment(tracks, options, execution);
        return std::pair(std::move(found.labels), std::move(found.confidence));
      },
      Release());
  py::class_<WindowSegmenter>(module, "WindowSegmenter")
      .def(py::init<Index, SegmentOptions>())
      .def(
          "push",
          [](WindowSegmenter& segmenter, Indices ids, Track points, const Execution& execution) {
            auto window = segmenter.push(std::move(ids), std::move(points), execution);
            return window ? std::optional(parts_of(std::move(*window))) : std::nullopt;
          },
          Release())
      .def(
          "finish",
          [](WindowSegmenter& segmenter, const Execution& execution) {
            return parts_of(segmenter.finish(execution));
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
      .def(py::init<const Matrix&, std::uint64_t>())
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
