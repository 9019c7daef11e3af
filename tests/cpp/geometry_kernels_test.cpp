// The kernels of two-frame geometry, at every vector width, against plain loops and exact scenes.

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "all_widths.hpp"
#include "expect.hpp"
#include "motion/geometry/kernels/correspondences.hpp"
#include "motion/random.hpp"

namespace {

using namespace trajkit::kernels;

constexpr Index pairs = 32, tracks = 40;

struct Setting {
  double relief;  // 0 for a plane
  bool pinhole;
};

/// One rigid motion in each pair, with no noise. The last track is moved off by a hundredth.
std::vector<float> rigid_views(Setting setting) {
  std::vector<float> matches(tracks * field_count * pairs);
  const Eigen::Matrix3Xd points = Eigen::Matrix3Xd::Random(3, tracks);
  for (Index pair = 0; pair < pairs; ++pair) {
    const Eigen::Affine3d motion = Eigen::Translation3d(0.3 * Eigen::Vector3d::Random()) *
                                   Eigen::AngleAxisd(0.15, Eigen::Vector3d::Random().normalized());
    for (Index track = 0; track < tracks; ++track) {
      Eigen::Vector3d point = points.col(track);
      point.z() = (0.3 * point.x()) + (setting.relief * point.z());
      const auto see = [&](const Eigen::Vector3d& place) -> Eigen::Vector2d {
        return place.head<2>() / (setting.pinhole ? 1 + (place.z() / 3) : 1);
      };
      const double off = track == tracks - 1 ? 0.01 : 0;
      Eigen::Vector<double, field_count> row;
      row << see(point),
          see(motion * point) + off * Eigen::Vector2d(std::cos(pair), std::sin(pair)), 1.0 / pairs;
      for (Index field = 0; field < field_count; ++field)
        matches[(((track * field_count) + field) * pairs) + pair] = static_cast<float>(row[field]);
    }
  }
  return matches;
}

void each_model_fits_the_scenes_that_it_describes_and_no_others() {
  const std::vector<std::pair<Setting, std::vector<Residual>>> exact = {
      {{0, false}, {affine_residual, homography_residual, epipolar_residual, subspace_residual}},
      {{0, true}, {homography_residual, epipolar_residual, subspace_residual}},
      {{1, true}, {epipolar_residual}}};
  std::vector<Index> all(tracks);
  std::iota(all.begin(), all.end(), 0);
  std::vector<float> weights(tracks, 1), room(((2 * pairs) + 1) * tracks),
      models(model_rows * pairs);
  weights.back() = 0;
  for (const auto* kernel : all_widths<FitKernels>()) {
    for (const auto& [setting, fitting] : exact) {
      const std::vector<float> matches = rigid_views(setting);
      Eigen::Array<float, tracks, residual_count, Eigen::RowMajor> logs;
      kernel->fit({matches.data(), pairs}, {all.data(), weights.data(), tracks}, room.data(),
                  models.data());
      kernel->measure({matches.data(), pairs}, all.data(), tracks, models.data(), logs.data());
      for (const Residual model : {translation_residual, affine_residual, homography_residual,
                                   epipolar_residual, subspace_residual}) {
        const float distance = std::exp2(logs.col(model).head<tracks - 1>().mean() / 2);
        const bool fits = std::count(fitting.begin(), fitting.end(), model) > 0;
        expect(fits ? distance < 1e-4 : distance > 5e-4,
               "model " + std::to_string(model) + " leaves " + std::to_string(distance));
      }
      const float off = std::exp2(logs(tracks - 1, fitting[0]) / 2);
      expect(off > 0.005 && off < 0.012, "the track of no weight is as far off as it was put");
    }
  }
}

void one_depth_explains_what_an_affine_camera_sees_of_a_solid() {
  const std::vector<float> matches = rigid_views({1, false}), weights(tracks, 1);
  std::vector<Index> all(tracks - 1);
  std::iota(all.begin(), all.end(), 0);
  std::vector<float> room(((2 * pairs) + 1) * tracks), models(model_rows * pairs);
  for (const auto* kernel : all_widths<FitKernels>()) {
    Eigen::Array<float, tracks - 1, residual_count, Eigen::RowMajor> logs;
    kernel->fit({matches.data(), pairs}, {all.data(), weights.data(), tracks - 1}, room.data(),
                models.data());
    kernel->measure({matches.data(), pairs}, all.data(), tracks - 1, models.data(), logs.data());
    expect(logs.col(subspace_residual).mean() < logs.col(homography_residual).mean() - 4,
           "it leaves under a quarter");
  }
}

void a_track_prefers_the_hypotheses_that_were_fitted_to_its_motion() {
  const std::vector<float> own = rigid_views({0, false}), other = rigid_views({0, false});
  for (const auto* kernel : all_widths<PreferenceKernels>()) {
    for (const Geometry geometry :
         {Geometry::affine, Geometry::homography, Geometry::fundamental}) {
      std::vector<float> set(set_size * hypothesis_rows * pairs);
      for (Index i = 0; i < set_size; ++i) {
        kernel->propose({(i % 11 == 5 ? own : other).data(), pairs}, geometry,
                        {1 + (i / 2), tracks - 1, largest_sample, 100},
                        &set[i * hypothesis_rows * pairs]);
      }
      std::vector<std::int32_t> numbers(preferred * pairs);
      const float log = kernel->prefer({own.data(), pairs}, geometry, set.data(), numbers.data());
      const auto right = std::count_if(numbers.begin(), numbers.end(),
                                       [](int number) { return number % 11 == 5; });
      expect(right >= (preferred * pairs) - 2 && log < -25, "all three, but for a chance fit");
    }
  }
}

void affinities_agree_with_counting_bit_by_bit() {
  constexpr Index columns = word_block + 48, stride = 2 * lane_block, rows = 600, each = 12;
  trajkit::motion::Random random(0);
  std::vector<Word> table(rows * stride);
  std::generate(table.begin(), table.end(),
                [&] { return ~static_cast<Word>(random.below(Index{1} << 32) & 0x7fff7fff); });
  std::vector<std::int32_t> numbers(rows);
  std::iota(numbers.rbegin(), numbers.rend(), 0);
  const auto count = [&](Index column, Index size) {
    float found = 0;
    for (Index i = 0; i < size; ++i) {
      const Word word =
          table[(numbers[i] * stride) + (column / word_block * lane_block) + (column % lane_block)];
      found += static_cast<float>((word >> (column % word_block / lane_block)) & 1);
    }
    return found;
  };
  for (const auto* kernel : all_widths<PreferenceKernels>()) {
    for (const Index chosen : {0, 16, 240, 256, 592}) {
      std::vector<float> out(columns + 1, -1);
      kernel->affinities({table.data(), stride, columns}, {numbers.data(), chosen}, each,
                         {numbers.data(), 32}, out.data());
      for (Index column = 0; column < columns; ++column) {
        const float expected =
            std::pow(count(column, chosen) / (each * (count(column, 32) + 1)), 4.0F);
        expect(std::abs(out[column] - expected) <= 1e-5F * expected,
               "the share to the fourth power");
      }
      expect(out.back() == -1, "nothing is written beside them");
    }
  }
}

void pooling_gives_the_sum_and_the_greatest_with_its_row() {
  const Eigen::Array<float, 9, 80, Eigen::RowMajor> matrix = Eigen::ArrayXXf::Random(9, 80).abs();
  const std::vector<Index> rows{7, 2, 3};
  for (const auto* kernel : all_widths<PreferenceKernels>()) {
    Eigen::Array<float, 1, 80> sum, most;
    kernel->pool(matrix.data(), 80, rows.data(), 3, sum.data(), most.data());
    expect(sum.isApprox(matrix(rows, Eigen::all).colwise().sum()), "the sums");
    for (Index column = 0; column < 80; ++column) {
      const float greatest = std::max({matrix(7, column), matrix(2, column), matrix(3, column)});
      const Index row = Eigen::numext::bit_cast<Word>(most[column]) % (1U << number_bits);
      expect(std::max(std::abs(most[column] - greatest), std::abs(matrix(row, column) - greatest)) <
                 1e-3F,
             "the greatest");
    }
  }
}

}  // namespace

int main() {
  return run_tests({each_model_fits_the_scenes_that_it_describes_and_no_others,
                    one_depth_explains_what_an_affine_camera_sees_of_a_solid,
                    a_track_prefers_the_hypotheses_that_were_fitted_to_its_motion,
                    affinities_agree_with_counting_bit_by_bit,
                    pooling_gives_the_sum_and_the_greatest_with_its_row});
}
