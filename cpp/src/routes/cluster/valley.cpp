// The constants were chosen on the made junctions of benchmarks/made_routes.py, among those that
// leave about nine in ten samples of a normal or uniform density whole.

#include <algorithm>
#include <cmath>
#include <limits>

#include "routes/cluster/stages.hpp"

namespace trajkit::clustering {
namespace {

// A gap needs this gain in log-likelihood, in nats: for each value, for each further Gaussian, and
// for each Gaussian that has only two values, as two are often close by chance.
constexpr double min_gain_per_value = 0.25;
constexpr double penalty_per_gaussian = 2;
constexpr double penalty_per_pair = 4;
// Evenly spaced lanes fit two Gaussians little better than one, but one for each much better.
constexpr Index max_gaussians = 6;
// A shallow valley needs a peak on each side that stands out by this many standard errors.
constexpr double min_peak = 2.2;
// Peaks are tried at this many quantiles.
constexpr Index peak_quantiles = 24;
// They are sought in a sample of this size. Among more values, any ripple would count.
constexpr Index max_values = 1000;
// What each value of one Gaussian loses when it is cut in two, and as much again, so that a large
// group is cut before a small one of the same shape.
constexpr double forced_gain_per_value = 0.4;
// The bottom of a valley is found with a kernel this wide, as a share of the way between peaks.
constexpr double kernel_width = 0.1;

/// Cuts sorted values into runs, each of which stands for a Gaussian. All have one variance.
class Runs {
 public:
  Runs(const Vector& sorted, double resolution) : sums_(sorted.size() + 1), squares_(sums_) {
    const double middle = sorted[sorted.size() / 2];
    for (Index i = 0; i < sorted.size(); ++i) {
      sums_[i + 1] = sums_[i] + (sorted[i] - middle);
      squares_[i + 1] = squares_[i] + std::pow(sorted[i] - middle, 2) + (resolution * resolution);
    }
  }

  /// The cut of [begin, end) that lowers the sum of squares most: by how much, or -1, and where.
  [[nodiscard]] std::pair<double, Index> cut(Index begin, Index end, Index least) const {
    std::pair<double, Index> best{-1, 0};
    for (Index c = begin + least; c + least <= end; ++c) {
      best = std::max(
          best, {std::max(scatter(begin, end) - scatter(begin, c) - scatter(c, end), 0.0), c});
    }
    return best;
  }

  /// The log-likelihood ratio of the runs between these bounds against one Gaussian:
  /// n / 2 * log(total variance / variance within runs) + the sum of size * log(size / n).
  /// A few values in a long tail are wider than the rest. So the variance within is the mean over
  /// runs where that is larger than the mean over values.
  [[nodiscard]] double gain(const IndexList& bounds) const {
    const auto count = static_cast<double>(bounds.back());
    double over_values = 0;
    double over_runs = 0;
    double shares = 0;
    for (std::size_t k = 1; k < bounds.size(); ++k) {
      const auto size = static_cast<double>(bounds[k] - bounds[k - 1]);
      over_values += scatter(bounds[k - 1], bounds[k]) / count;
      over_runs +=
          scatter(bounds[k - 1], bounds[k]) / size / static_cast<double>(bounds.size() - 1);
      shares += size * std::log(size / count);
    }
    const double total = scatter(0, bounds.back()) / count;
    if (total <= 0) return shares;
    return (count / 2 * std::log(total / std::max({over_values, over_runs, 1e-12 * total}))) +
           shares;
  }

 private:
  /// The sum of squares about the mean.
  [[nodiscard]] double scatter(Index begin, Index end) const {
    return squares_[end] - squares_[begin] -
           (std::pow(sums_[end] - sums_[begin], 2) / static_cast<double>(end - begin));
  }

  std::vector<double> sums_;
  std::vector<double> squares_;
};

/// A clear gap, even among few values: where several Gaussians fit far better than one.
std::optional<Index> find_gap(const Vector& sorted, double resolution) {
  const Runs runs(sorted, resolution);
  const auto count = sorted.size();
  IndexList bounds{0, count};
  double best_gain = min_gain_per_value * static_cast<double>(count);
  std::optional<Index> best;
  for (Index cuts = 1; cuts < max_gaussians; ++cuts) {
    std::pair<double, Index> next{-1, 0};
    for (Index k = 0; k < cuts; ++k) next = std::max(next, runs.cut(bounds[k], bounds[k + 1], 2));
    if (next.first < 0) break;
    bounds.insert(std::upper_bound(bounds.begin(), bounds.end(), next.second), next.second);
    for (Index k = 1; k <= cuts; ++k) bounds[k] = runs.cut(bounds[k - 1], bounds[k + 1], 2).second;

    double gain = runs.gain(bounds) - (penalty_per_gaussian * static_cast<double>(cuts));
    for (Index k = 0; k <= cuts; ++k) gain -= bounds[k + 1] - bounds[k] == 2 ? penalty_per_pair : 0;
    if (gain <= best_gain) continue;
    best_gain = gain;
    best = *std::max_element(bounds.begin() + 1, bounds.end() - 1, [&](Index a, Index b) {
      return sorted[a] - sorted[a - 1] < sorted[b] - sorted[b - 1];
    });
  }
  return best;
}

/// In standard errors: the sum of one period of a cosine about `centre` over the values. That is 0
/// on a plateau or a slope, so it shows a peak.
double peak_at(const Vector& sorted, double centre, double period) {
  const auto begin = std::lower_bound(sorted.begin(), sorted.end(), centre - (period / 2));
  const auto end = std::upper_bound(begin, sorted.end(), centre + (period / 2));
  double sum = 0;
  for (auto value = begin; value != end; ++value) {
    sum += std::cos(static_cast<double>(2 * EIGEN_PI) * (*value - centre) / period);
  }
  return sum / std::sqrt(static_cast<double>(end - begin) / 2);
}

/// The place of least density in the middle half between two peaks.
double bottom_between(const Vector& sorted, double low, double high) {
  const Eigen::ArrayXd shares = (sorted.array() - low) / (high - low);
  std::pair<double, double> least{std::numeric_limits<double>::infinity(), 0};
  for (const double share : Eigen::ArrayXd::LinSpaced(21, 0.25, 0.75).eval()) {
    least =
        std::min(least, {(-0.5 * ((shares - share) / kernel_width).square()).exp().sum(), share});
  }
  return low + (least.second * (high - low));
}

/// The place of a shallow valley among many values, where lanes overlap.
std::optional<double> find_dip(const Vector& all, double resolution) {
  const Vector sorted = all(evenly_spaced(all.size(), max_values));
  const auto last = sorted.size() - 1;
  const Index parts = std::min<Index>(peak_quantiles, last + 1);
  const auto at = [&](Index part) { return sorted[((part * last) + (parts / 2)) / parts]; };
  double best = min_peak;
  std::optional<std::pair<double, double>> peaks;
  for (Index a = 1; a < parts; ++a) {
    // Each peak needs an outer flank, or the edges of a plateau would pass for peaks.
    for (Index b = a + 2; b - a <= 2 * std::min(a, parts - b); ++b) {
      const double period = at(b) - at(a);
      if (period <= resolution) continue;
      // What a blur of that width leaves of a wave.
      const double left =
          std::exp(-2 * std::pow(static_cast<double>(EIGEN_PI) * resolution / period, 2));
      double peak = left * peak_at(sorted, at(a), period);
      if (peak > best) peak = std::min(peak, left * peak_at(sorted, at(b), period));
      if (peak > best) std::tie(best, peaks) = std::pair(peak, std::pair(at(a), at(b)));
    }
  }
  if (!peaks) return std::nullopt;
  return bottom_between(sorted, peaks->first, peaks->second);
}

}  // namespace

std::optional<Index> find_valley(const Vector& sorted, double resolution) {
  if (const auto gap = find_gap(sorted, resolution)) return gap;
  const auto dip = find_dip(sorted, resolution);
  if (!dip) return std::nullopt;
  // The first and the last stay on their sides, whatever the rounding.
  return std::lower_bound(sorted.begin() + 1, sorted.end() - 1, *dip) - sorted.begin();
}

std::pair<double, Index> best_cut(const Vector& sorted, double resolution) {
  const Runs runs(sorted, resolution);
  const auto count = sorted.size();
  // Equal values would else be cut off one at a time.
  const bool equal = sorted[count - 1] - sorted[0] <= resolution;
  const Index position = equal ? count / 2 : runs.cut(0, count, 1).second;
  const double gain = runs.gain({0, position, count});
  return {gain + (forced_gain_per_value * static_cast<double>(count)), position};
}

}  // namespace trajkit::clustering
