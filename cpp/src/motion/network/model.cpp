#include "trajkit/motion/model.hpp"

#include <optional>

#include "core/text.hpp"
#include "motion/network/scene_network.hpp"
#include "motion/network/track_network.hpp"

namespace trajkit::motion {

struct Model::Networks {
  explicit Networks(Tensors given) : tensors(std::move(given)), track(tensors) {
    if (tensors.count("scene.outlier.weight") > 0) scene.emplace(tensors);
  }

  Tensors tensors;
  TrackNetwork track;
  std::optional<SceneNetwork> scene;
};

Model::Model(Tensors tensors) : networks_(std::make_shared<const Networks>(std::move(tensors))) {}

Model Model::shipped() {
  // The build writes the file as a string literal.
  static constexpr char bytes[] =
#include "shipped_weights.inc"
      ;
  static const Model model = parse({bytes, sizeof bytes - 1});
  return model;
}

Model Model::on_libtorch(const std::filesystem::path& library) const {
  Model model = *this;
  model.libtorch_ = open_libtorch(library);
  return model;
}

const Tensors& Model::tensors() const { return networks_->tensors; }
bool Model::has_scene_network() const { return networks_->scene.has_value(); }
const TrackNetwork& Model::track_network() const { return networks_->track; }

// NOLINTNEXTLINE(misc-no-recursion): the shipped model has one.
const SceneNetwork& Model::scene_network() const {
  // The shipped networks last as long as the process.
  return networks_->scene ? *networks_->scene : shipped().scene_network();
}

const FloatMatrix& find_tensor(const Tensors& tensors, const std::string& name, Index rows,
                               Index columns) {
  const auto found = tensors.find(name);
  require(found != tensors.end() && found->second.rows() == rows && found->second.cols() == columns,
          "the model lacks the tensor ", name, " of ", rows, " by ", columns);
  require(found->second.allFinite(), "some values of the tensor ", name, " are not finite");
  return found->second;
}

void check_finite(const FloatRows& outputs, const char* what) {
  require(std::isfinite(outputs.squaredNorm()), "the model's weights give ", what,
          " that are not finite");
}

}  // namespace trajkit::motion
