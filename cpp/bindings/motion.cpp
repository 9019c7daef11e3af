#include <utility>

#include "bindings.hpp"
#include "core/memory.hpp"
#include "motion/geometry/pipeline.hpp"
#include "motion/scene.hpp"

namespace trajkit {
namespace {

using namespace motion;

Model from_parameters(const Array<float>& values) {
  return Model({values.data(), values.data() + values.size()});
}

Array<float> to_parameters(const Model& model) {
  return Array<float>(static_cast<Index>(model.parameters().size()), model.parameters().data());
}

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
      .def(py::init(&from_parameters))
      .def(py::pickle([](const Model& model) { return py::bytes(model.bytes()); },
                      [](const py::bytes& bytes) { return Model::parse(std::string_view(bytes)); }))
      .def_static("shipped", &Model::shipped)
      .def_static("load", &Model::load)
      .def("on_libtorch", &Model::on_libtorch)
      .def("parameters", &to_parameters)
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
         const Execution& execution) {
        Segmentation found = segment(tracks, {n_motions, seed, method}, execution);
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

  py::class_<ClassifierWeights>(module, "ClassifierWeights")
      .def(py::init<const std::vector<float>&>());
  py::class_<TrainingSamples>(module, "TrainingSamples")
      .def_readonly("inputs", &TrainingSamples::inputs)
      .def_readonly("logits", &TrainingSamples::logits)
      .def_readonly("track_sets", &TrainingSamples::track_sets);
  module.def("collect_training_samples", &collect_training_samples, Release());
  module.def("classifier_layers", [] {
    std::vector<std::array<Index, 3>> layers;
    layers.reserve(mlp_shapes.size());
    for (const MlpShape& shape : mlp_shapes)
      layers.push_back({shape.inputs, shape.first, shape.second});
    return layers;
  });
}

}  // namespace trajkit
