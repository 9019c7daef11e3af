#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "motion/network/kernels/products.hpp"
#include "motion/network/layout.hpp"

namespace trajkit::motion {

/// Up to a width that the product kernel takes.
inline Index padded(Index columns) {
  return (columns + kernels::column_block - 1) / kernels::column_block * kernels::column_block;
}

/// Runs the learned layers on a block of tracks.
class Engine {
 public:
  virtual ~Engine() = default;

  /// If so, it is called from one thread and with larger blocks.
  [[nodiscard]] virtual bool has_own_threads() const = 0;

  /// From a row of inputs for each track to a row of `feature_count`, not yet of unit length. The
  /// inputs are `input_count` for each frame, with a frame of zeros before and after.
  [[nodiscard]] virtual FloatMatrix extract(const FloatMatrix& inputs, const FloatMatrix& pooling,
                                            const kernels::ProductKernel& kernel) const = 0;

  /// From each row of features to `cosine_count` coefficients for each of `curve_count` curves.
  [[nodiscard]] virtual FloatMatrix estimate(const FloatMatrix& features,
                                             const kernels::ProductKernel& kernel) const = 0;
};

std::shared_ptr<const Engine> native_engine(const std::vector<float>& parameters);
std::shared_ptr<const Engine> libtorch_engine(std::shared_ptr<const std::vector<float>> parameters,
                                              const std::filesystem::path& library);

}  // namespace trajkit::motion
