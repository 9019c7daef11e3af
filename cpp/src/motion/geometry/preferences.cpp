#include "motion/geometry/preferences.hpp"

#include <algorithm>
#include <cmath>

#include "dispatch.hpp"
#include "motion/engine.hpp"

namespace trajkit::motion {
namespace {

using kernels::field_count;
using kernels::lane_block;
using kernels::set_size;

// A sample is of tracks that are near in position and in step, with a difference in the step
// counting ten times as far. Anything from 2 to 10 did about as well on synthetic scenes.
constexpr float step_weight = 100;
// The most local sample is the nearest among this share of the tracks.
constexpr double most_local = 0.7;

/// In each pair, the tracks that it sees, in an order of its own and repeated to the given length.
/// Returns how many a pair sees on average.
double shuffle(const Views& views, Index length, Random& random, Aligned<float>& shuffled) {
  const Index pairs = views.pairs();
  Index total = 0;
  Members order(length * pairs, -1), seen;
  for (Index pair = 0; pair < pairs; ++pair) {
    seen.clear();
    for (Index track = 0; track < views.size(); ++track) {
      if (views.seen(track, pair)) seen.push_back(track);
    }
    const auto size = static_cast<Index>(seen.size());
    total += size;
    random.sample(seen, size);
    for (Index i = 0; size > 0 && i < length; ++i)
      order[(i * pairs) + pair] = i < size ? seen[i] : order[((i - size) * pairs) + pair];
  }
  for (Index i = 0; i < length; ++i) {
    for (Index pair = 0; pair < pairs; ++pair) {
      const Index track = order[(i * pairs) + pair];
      for (Index field = 0; track >= 0 && field < kernels::pair_weight; ++field)
        shuffled[(((i * field_count) + field) * pairs) + pair] = views.at(track, field, pair);
    }
  }
  return static_cast<double>(total) / static_cast<double>(pairs);
}

}  // namespace

Hypotheses::Hypotheses(const Views& views, Random& random, const Execution& execution)
    : set_floats_(set_size * kernels::hypothesis_rows * views.pairs()),
      values_(set_count * set_floats_) {
  const kernels::PreferenceKernels& kernel = pick_preference_kernels(execution);
  const Index length = views.size() + (2 * kernels::largest_sample);
  Aligned<float> shuffled(length * field_count * views.pairs());
  const double seen = shuffle(views, length, random, shuffled);
  float* hypothesis = values_.data();
  for (const auto [geometry, sample] : hypothesis_sets) {
    // The nearest of a few tracks are a uniform sample, and the nearest of many a local one.
    const auto fewest = static_cast<double>(sample);
    const double range = std::max(seen * most_local / fewest, 1.0);
    for (Index i = 0; i < set_size; ++i, hypothesis += set_floats_ / set_size) {
      const auto among = static_cast<Index>(
          fewest * std::pow(range, (static_cast<double>(i) + random.uniform()) / set_size));
      const Index first = random.below(length - among + 1);
      kernel.propose({shuffled.data(), views.pairs()}, geometry,
                     {first, first + among, sample, step_weight}, hypothesis);
    }
  }
}

Preferences::Preferences(const Hypotheses& hypotheses, const Views& views, const Execution& execution)
    : shape_{set_count, views.pairs()},
      size_(views.size()),
      words_((set_count * views.pairs()) + ((views.pairs() + set_size - 1) / set_size)),
      stride_(padded(size_) + kernels::spacing),
      rows_(size_ * words_),
      columns_(words_ * stride_),
      misfits_(size_, set_count) {
  const kernels::PreferenceKernels& kernel = pick_preference_kernels(execution);
  const Index pairs = views.pairs();
  for (Index set = 0; set < set_count; ++set) {
    for (Index track = 0; track < size_; ++track) {
      misfits_(track, set) = kernel.prefer(views.from(track), hypothesis_sets[set].geometry,
                                           hypotheses.set(set), &rows_[(track * words_) + (set * pairs)]);
    }
  }
  for (Index track = 0; track < size_; ++track) {
    kernels::Word* row = &rows_[track * words_];
    for (Index pair = 0; pair < pairs; ++pair)
      row[(set_count * pairs) + (pair / set_size)] |= (row[pair] != 0 ? 1U : 0U) << (pair % set_size);
    for (Index word = 0; word < words_; ++word) columns_[(word * stride_) + track] = row[word];
  }
}

FloatMatrix Preferences::affinities(const Preferences& others, const Execution& execution) const {
  const kernels::PreferenceKernels& kernel = pick_preference_kernels(execution);
  const bool symmetric = &others == this;
  FloatMatrix out(size_, others.stride_);
  out.rightCols(others.stride_ - others.size_).setZero();
  // A block of columns stays in the nearest cache while all rows pass it.
  for (Index first = 0; first < others.size_; first += lane_block) {
    for (Index row = symmetric ? first : 0; row < size_; ++row) {
      kernel.affinities(shape_, &rows_[row * words_], &others.columns_[first], others.stride_,
                        lane_block, &out(row, first));
    }
    const Index below = size_ - first - lane_block;
    if (symmetric && below > 0) {
      out.block(first, first + lane_block, lane_block, below) =
          out.block(first + lane_block, first, below, lane_block).transpose();
    }
  }
  if (symmetric) out.diagonal().setZero();
  return out;
}

}  // namespace trajkit::motion
