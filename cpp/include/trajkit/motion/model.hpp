#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

class Libtorch;
struct SceneNetwork;
struct TrackNetwork;

/// Under the names that they have in PyTorch. A vector is a matrix of one row.
using Tensors = std::map<std::string, FloatMatrix>;

/// The trained networks: one that sees the whole scene, and one that sees a track at a time. It is
/// immutable, cheap to copy, and safe to share between threads.
class Model {
 public:
  /// The model that comes with trajkit. It is built in, so it needs no file.
  static Model shipped();

  /// Reads a weights file. One that is missing, foreign, newer, cut short or damaged throws
  /// `std::invalid_argument` with its name and the cause.
  static Model load(const std::filesystem::path& path);

  /// From the content of a weights file, such as one that is built into a program.
  static Model parse(std::string_view bytes);

  explicit Model(Tensors tensors);

  /// The same weights, run by the library at that path: libtorch_cpu.so of PyTorch 2.10 or later.
  /// It stays loaded until the process ends, and uses its own threads.
  [[nodiscard]] Model on_libtorch(const std::filesystem::path& library) const;

  [[nodiscard]] const Tensors& tensors() const;

  /// A model from a file of version 1 has none. It embeds each track by itself, and all else that
  /// needs a scene network takes the shipped one.
  [[nodiscard]] bool has_scene_network() const;

  /// The content of its weights file.
  [[nodiscard]] std::string bytes() const;

  /// For the library's own use.
  [[nodiscard]] const TrackNetwork& track_network() const;
  [[nodiscard]] const SceneNetwork& scene_network() const;
  [[nodiscard]] const Libtorch* libtorch() const { return libtorch_.get(); }

 private:
  struct Networks;

  std::shared_ptr<const Networks> networks_;
  std::shared_ptr<const Libtorch> libtorch_;
};

}  // namespace trajkit::motion
