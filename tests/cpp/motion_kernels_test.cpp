// The kernels of the network and of hierarchies, at every vector width.

#include <limits>
#include <vector>

#include "all_widths.hpp"
#include "expect.hpp"
#include "motion/kernels/linkage.hpp"
#include "motion/network/kernels/products.hpp"
#include "trajkit/motion/tracks.hpp"

namespace {

using namespace trajkit;
using motion::FloatMatrix;

void products_agree_with_eigen() {
  for (const auto* kernel : all_widths<kernels::ProductKernel>()) {
    for (Index rows = 1; rows <= 20; ++rows) {
      const FloatMatrix left = FloatMatrix::Random(rows, 27), right = FloatMatrix::Random(27, 80);
      const Eigen::RowVectorXf bias = Eigen::RowVectorXf::Random(64);
      FloatMatrix out = FloatMatrix::Constant(rows, 70, 9), expected = out;
      expected.leftCols(64) = ((left * right.leftCols(64)).rowwise() + bias).cwiseMax(0);
      kernel->multiply(
          {left.data(), 27, right.data(), 80, out.data(), 70, rows, 27, 64, bias.data(), true});
      expect(out.isApprox(expected, 1e-6F), "the product, and nothing written beside it");
    }
  }
}

void the_first_least_place_is_found() {
  for (const auto* kernel : all_widths<kernels::LinkageKernel>()) {
    for (int trial = 0; trial < 500; ++trial) {
      // Few distinct values, so that there are many ties.
      const Eigen::ArrayXf values = (Eigen::ArrayXf::Random(96) * 20).round();
      const Eigen::ArrayXf mask =
          (Eigen::ArrayXf::Random(96) < 0)
              .select(std::numeric_limits<float>::infinity(), Eigen::ArrayXf::Zero(96));
      const Eigen::ArrayXf sums = values + mask;
      expect(kernel->argmin(values.data(), mask.data(), 96) ==
                 std::min_element(sums.begin(), sums.end()) - sums.begin(),
             "the first least place");
    }
  }
}

void a_merge_gives_the_cost_of_the_joined_group() {
  const Eigen::ArrayXf places = Eigen::ArrayXf::Random(64),
                       sizes = Eigen::ArrayXf::LinSpaced(64, 1, 64);
  const auto costs = [&](float place, float size) -> Eigen::ArrayXf {
    return 2 * size * sizes / (size + sizes) * (places - place).square();
  };
  for (const auto* kernel : all_widths<kernels::LinkageKernel>()) {
    Eigen::ArrayXf kept = costs(2, 3);
    const Eigen::ArrayXf absorbed = costs(6, 1);
    kernel->ward({kept.data(), absorbed.data(), sizes.data(), 64, 3, 1, 2.0F * 3 / 4 * 16});
    expect(kept.isApprox(costs(3, 4), 1e-5F), "the cost from the joint mean");
    kept = places;
    kernel->average({kept.data(), absorbed.data(), sizes.data(), 64, 3, 1, 0});
    expect(kept.isApprox((0.75F * places) + (0.25F * absorbed)), "the mean by size");
  }
}

}  // namespace

int main() {
  return run_tests({products_agree_with_eigen, the_first_least_place_is_found,
                    a_merge_gives_the_cost_of_the_joined_group});
}
