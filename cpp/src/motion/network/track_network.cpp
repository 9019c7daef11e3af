#include "motion/network/track_network.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/parallel_for.hpp"

namespace trajkit::motion {
namespace {

// The first convolution has three taps. The second has one: three would take most of the time.
constexpr Index input_count = 9, taps = 3, channel_count = 32, pool_count = 8;
constexpr Index hidden_count = 96, estimator_count = 192, cosine_count = 32;
// The second half of a feature is scaled by this. The estimator undoes that, so this half can hold
// the shape of a track, which differs within a motion, without disturbing the grouping.
constexpr float shape_feature_scale = 1.0F / 32;
// Slower than this, in scene units for the whole scene, a track's direction is mostly noise.
constexpr double speed_floor = 0.01;
constexpr Index velocity_steps = 3;

/// From 0 at the start of the first frame to 1 at the end of the last.
Eigen::ArrayXd scene_time(const Vector& times, Index frames) {
  return (times.array() + 0.5) / static_cast<double>(frames);
}

/// Extrapolates a track linearly beyond its run, from the run's nearest steps.
void extrapolate(Track& track, FrameRun run) {
  const Index steps = std::min(velocity_steps, run.size() - 1);
  const auto extend = [&](Index from, Index outwards) {
    const Eigen::RowVector2d velocity =
        (track.row(from) - track.row(from - (outwards * steps))) / static_cast<double>(steps);
    for (Index frame = from + outwards; frame >= 0 && frame < track.rows(); frame += outwards) {
      track.row(frame) = track.row(frame - outwards) + velocity;
    }
  };
  extend(run.begin, -1);
  extend(run.end - 1, 1);
}

/// The root mean square of a velocity's two coordinates, as the network is given it.
struct RmsSpeed {
  explicit RmsSpeed(double mean_square) {
    const double size = std::sqrt((mean_square / 2) + (speed_floor * speed_floor));
    inverse = 1 / size;
    logarithm = (std::log(size) / 2) + 0.7;
  }

  double inverse, logarithm;
};

FloatMatrix gate(const FloatMatrix& values) {
  return values.leftCols(hidden_count).cwiseMax(0).cwiseProduct(values.rightCols(hidden_count));
}

}  // namespace

TrackNetwork::TrackNetwork(const Tensors& tensors)
    : cosines(find_tensor(tensors, "cosines", 4, cosine_count)),
      convolution1(tensors, "convolutions.0", taps * input_count, channel_count),
      convolution2(tensors, "convolutions.1", channel_count, channel_count),
      hidden1(tensors, "hidden.0", pool_count * channel_count, 2 * hidden_count),
      hidden2(tensors, "hidden.1", hidden_count, 2 * hidden_count),
      feature(tensors, "feature", hidden_count, feature_count),
      estimator1(tensors, "estimator.0", feature_count, estimator_count),
      estimator2(tensors, "estimator.1", estimator_count, estimator_count),
      coefficients(tensors, "coefficients", estimator_count, curve_count * cosine_count) {}

Extractor::Extractor(const Model& model, Index frames, const Execution& execution)
    : network_(model.track_network()), engine_(model, execution), pooling_(pool_count, frames) {
  const auto length = static_cast<double>(frames);
  const Eigen::ArrayXd time = scene_time(Vector::LinSpaced(frames, 0, length - 1), frames);
  for (Index pool = 0; pool < pool_count; ++pool) {
    const auto pending = static_cast<double>(pool);
    pooling_.row(pool) =
        ((M_PI * pending * time).cos() * (1 + (pending / 2)) / length).cast<float>();
  }
}

FloatMatrix Extractor::allocate_inputs(Index tracks) const {
  return FloatMatrix::Zero(tracks, (pooling_.cols() + 2) * input_count);
}

void Extractor::write_inputs(Track& track, FrameRun run, FloatMatrix& inputs, Index row) {
  extrapolate(track, run);
  const Index frames = track.rows();
  const auto count = static_cast<double>(frames);
  // The step into a frame. The first has none, and takes the step out of it.
  const auto velocity = [&](Index frame) -> Eigen::RowVector2d {
    const Index to = std::max<Index>(frame, 1);
    return (track.row(to) - track.row(to - 1)) * count;
  };
  Eigen::RowVector2d mean = Eigen::RowVector2d::Zero();
  double squares = 0;
  for (Index frame = 0; frame < frames; ++frame) {
    mean += velocity(frame);
    squares += velocity(frame).squaredNorm();
  }
  mean /= count;
  const RmsSpeed speed(squares / count);
  const RmsSpeed change(std::max((squares / count) - mean.squaredNorm(), 0.0));
  for (Index frame = 0; frame < frames; ++frame) {
    const Eigen::RowVector2d direction = velocity(frame) * speed.inverse;
    const Eigen::RowVector2d turn = (velocity(frame) - mean) * change.inverse;
    const double in_run = frame >= run.begin && frame < run.end ? 1 : 0;
    const std::array<double, input_count> values{track(frame, 0), track(frame, 1),  direction[0],
                                                 direction[1],    speed.logarithm,  turn[0],
                                                 turn[1],         change.logarithm, in_run};
    std::copy(values.begin(), values.end(), &inputs(row, (frame + 1) * input_count));
  }
}

FloatMatrix Extractor::features(const FloatMatrix& inputs) const {
  // All tracks are convolved as one. The two rows that straddle two tracks are not used.
  const Index frames = pooling_.cols();
  const auto windows = FloatMatrix::Map(inputs.data(), (inputs.rows() * (frames + 2)) - 2,
                                        taps * input_count, Eigen::OuterStride<>(input_count));
  const FloatMatrix channels =
      engine_.relu(network_.convolution2, engine_.relu(network_.convolution1, windows));
  FloatMatrix pooled(inputs.rows(), pool_count * channel_count);
  for (Index track = 0; track < inputs.rows(); ++track) {
    engine_.native().multiply({pooling_.data(), frames, &channels(track * (frames + 2), 0),
                               channel_count, &pooled(track, 0), channel_count, pool_count, frames,
                               channel_count});
  }
  FloatMatrix hidden = gate(engine_.linear(network_.hidden1, pooled));
  hidden += gate(engine_.linear(network_.hidden2, hidden));
  FloatMatrix features = engine_.linear(network_.feature, hidden);
  check_finite(features, "features");
  features.rightCols(feature_count / 2) *= shape_feature_scale;
  for (auto row : features.rowwise()) row.normalize();
  return features;
}

Estimator::Estimator(const Model& model, Index frames, const Vector& times,
                     const Execution& execution)
    : network_(model.track_network()),
      engine_(model, execution),
      times_(times.size()),
      cosines_(FloatMatrix::Zero(cosine_count, kernels::padded(times_))) {
  const Eigen::ArrayXd time = scene_time(times, frames);
  for (Index j = 0; j < cosine_count; ++j) {
    const Eigen::Vector4d p = network_.cosines.col(j).cast<double>();
    const Eigen::ArrayXd wave =
        (-(p[0] * (time - p[1])).square()).exp() * (p[2] * time + p[3]).cos();
    // Values too small to matter would be subnormal as floats, which is slow.
    cosines_.row(j).head(times_) = (wave.abs() < 1e-20).select(0, wave).cast<float>();
  }
}

void Estimator::for_each_basis(const FloatMatrix& features,
                               const std::function<void(Index, const Basis&)>& use) const {
  FloatMatrix amplified = features;
  amplified.rightCols(feature_count / 2) /= shape_feature_scale;
  const FloatMatrix hidden =
      engine_.relu(network_.estimator2, engine_.relu(network_.estimator1, amplified));
  FloatMatrix coefficients = engine_.linear(network_.coefficients, hidden);
  check_finite(coefficients, "bases");
  Eigen::Map<FloatMatrix> by_column(coefficients.data(), features.rows() * rank, 2 * cosine_count);
  for (auto column : by_column.rowwise()) column.normalize();
  FloatMatrix curves(features.rows() * curve_count, cosines_.cols());
  engine_.native().multiply({coefficients.data(), cosine_count, cosines_.data(), cosines_.cols(),
                             curves.data(), curves.cols(), curves.rows(), cosine_count,
                             curves.cols()});
  Basis basis(2 * times_, rank);
  for (Index row = 0; row < features.rows(); ++row) {
    for (Index curve = 0; curve < curve_count; ++curve) {
      const float* values = curves.row((row * curve_count) + curve).data();
      for (Index time = 0; time < times_; ++time)
        basis((2 * time) + (curve % 2), curve / 2) = values[time];
    }
    use(row, basis);
  }
}

void for_each_block(std::string_view stage, Index tracks, Index frames, int passes,
                    const Model& model, const Execution& execution,
                    const std::function<void(Index, Index)>& body) {
  // libtorch has its own threads.
  const bool serial = model.libtorch() != nullptr;
  // Native blocks stay in cache, and are many enough for two threads on a small scene.
  const Index size = std::clamp<Index>(100'000 / std::max<Index>(frames, 1), 1, serial ? 1024 : 24);
  const double work =
      static_cast<double>(tracks) * passes * (1800 + (80 * static_cast<double>(frames)));
  const Job job{stage, (tracks + size - 1) / size, serial ? 0 : work};
  parallel_for(job, execution, [&](Index block, Checkpoint&) {
    body(block * size, std::min(size, tracks - (block * size)));
  });
}

}  // namespace trajkit::motion
