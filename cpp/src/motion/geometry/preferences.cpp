#include "motion/geometry/preferences.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/dispatch.hpp"
namespace trajkit::motion {
namespace {

using kernels::field_count;
using kernels::lane_block;
using kernels::set_size;
using kernels::word_block;

constexpr int chosen_in_pair = set_count * kernels::preferred,
              rows_in_pair = (set_count * set_size) + 1;

// A sample is of tracks that are near in position and in step, with a difference in the step
// counting ten times as far. Anything from 2 to 10 did about as well on synthetic scenes.
constexpr float step_weight = 100;
// The most local sample is the nearest among this share of the tracks.
constexpr double max_neighbourhood_share = 0.7;

/// In each pair, the tracks that it sees, in an order of its own and repeated to the given length.
/// Returns how many a pair sees on average.
double shuffle(const Correspondences& matches, Index length, Random& random,
               Aligned<float>& shuffled) {
  const Index pairs = matches.pairs();
  Index total = 0;
  std::vector<IndexList> orders(pairs);
  for (Index pair = 0; pair < pairs; ++pair) {
    IndexList& order = orders[pair];
    order.reserve(length);
    for (Index track = 0; track < matches.size(); ++track) {
      if (matches.seen(track, pair)) order.push_back(track);
    }
    total += size_of(order);
    // An unseen track is all zeros.
    if (order.empty()) order.push_back(0);
    random.sample(order, length);
    for (Index i = 0; size_of(order) < length; ++i) order.push_back(order[i]);
  }
  float* to = shuffled.data();
  for (Index i = 0; i < length; ++i, to += field_count * pairs) {
    for (Index pair = 0; pair < pairs; ++pair) {
      const float* from = matches.from(orders[pair][i]).data + pair;
      for (Index field = 0; field < kernels::pair_weight; ++field)
        to[(field * pairs) + pair] = from[field * pairs];
    }
  }
  return static_cast<double>(total) / static_cast<double>(pairs);
}

}  // namespace

Hypotheses::Hypotheses(const Correspondences& matches, Random& random, const Execution& execution)
    : set_floats_(set_size * kernels::hypothesis_rows * matches.pairs()),
      values_(set_count * set_floats_) {
  const auto& kernel = kernel_for<kernels::PreferenceKernels>(execution);
  const Index length = matches.size() + (2 * kernels::largest_sample);
  Aligned<float> shuffled(length * field_count * matches.pairs());
  const double seen = shuffle(matches, length, random, shuffled);
  float* hypothesis = values_.data();
  for (const auto [geometry, sample] : hypothesis_sets) {
    // The nearest of a few tracks are a uniform sample, and the nearest of many a local one.
    const auto fewest = static_cast<double>(sample);
    const double range = std::max(seen * max_neighbourhood_share / fewest, 1.0);
    for (Index i = 0; i < set_size; ++i, hypothesis += set_floats_ / set_size) {
      const auto among = static_cast<Index>(
          fewest * std::pow(range, (static_cast<double>(i) + random.uniform()) / set_size));
      const Index first = random.below(length - among + 1);
      kernel.propose({shuffled.data(), matches.pairs()}, geometry,
                     {first, first + among, sample, step_weight}, hypothesis);
    }
  }
}

Preferences::Preferences(const Hypotheses& hypotheses, const Correspondences& matches,
                         const Execution& execution)
    : size_(matches.size()),
      words_((size_ + word_block - 1) / word_block * lane_block),
      rows_(size_ * (chosen_in_pair + 1) * matches.pairs()),
      table_((1 + (rows_in_pair * matches.pairs())) * words_),
      residuals_(size_, set_count) {
  const auto& kernel = kernel_for<kernels::PreferenceKernels>(execution);
  const Index pairs = matches.pairs(), choices = chosen_in_pair * pairs;
  for (Index set = 0; set < set_count; ++set) {
    for (Index track = 0; track < size_; ++track) {
      residuals_(track, set) =
          kernel.prefer(matches.from(track), hypothesis_sets[set].geometry, hypotheses.set(set),
                        &rows_[(track * (choices + pairs)) + (set * kernels::preferred * pairs)]);
    }
  }
  number_rows(matches);
}

// The rows take the place of the kernel's numbers, and never run ahead of them.
void Preferences::number_rows(const Correspondences& matches) {
  const Index pairs = matches.pairs(), words = words_;
  std::int32_t* end = rows_.data();
  const auto close = [&] {
    while ((end - rows_.data()) % lane_block != 0) *end++ = 0;
    starts_.push_back(end - rows_.data());
  };
  close();
  // For each pair its first row, and 0 if it does not see the track.
  Eigen::ArrayXi firsts(pairs);
  for (Index track = 0; track < size_; ++track) {
    const auto weights = matches.row(track, kernels::pair_weight);
    for (int pair = 0; pair < pairs; ++pair)
      firsts[pair] = weights[pair] > 0 ? 1 + (pair * rows_in_pair) : 0;
    const bool whole = firsts.minCoeff() > 0;
    const std::int32_t* const begin = end;
    const std::int32_t* numbers = &rows_[track * (chosen_in_pair + 1) * pairs];
    for (int choice = 0; choice < chosen_in_pair; ++choice, numbers += pairs) {
      const auto set = static_cast<int>(choice / kernels::preferred * set_size);
      if (whole) {
        Eigen::ArrayXi::Map(end, pairs) = firsts + set + Eigen::ArrayXi::Map(numbers, pairs);
        end += pairs;
        continue;
      }
      for (Index pair = 0; pair < pairs; ++pair) {
        *end = firsts[pair] + set + numbers[pair];
        end += firsts[pair] > 0 ? 1 : 0;
      }
    }
    close();
    for (const int first : firsts) {
      if (first > 0) *end++ = first + rows_in_pair - 1;
    }
    kernels::Word* column = &table_[(track / word_block * lane_block) + (track % lane_block)];
    const kernels::Word bit = 1U << (track % word_block / lane_block);
    for (const std::int32_t* row = begin; row < end; ++row) column[*row * words] |= bit;
    close();
  }
  std::fill_n(table_.data(), words, 0);
}

FloatMatrix Preferences::affinities(const Preferences& others, const Execution& execution) const {
  const auto& kernel = kernel_for<kernels::PreferenceKernels>(execution);
  // An odd count of cache lines keeps a column from crowding into a few sets of the cache.
  const Index columns = (((others.size_ + lane_block - 1) / lane_block) | 1) * lane_block;
  const Index filled = std::min(columns, others.words_ / lane_block * word_block);
  FloatMatrix out(size_, columns);
  if (filled < columns) out.rightCols(columns - filled).setZero();
  const auto rows = [&](Index i) {
    return kernels::BitRows{rows_.data() + starts_[i], starts_[i + 1] - starts_[i]};
  };
  for (Index track = 0; track < size_; ++track) {
    kernel.affinities({others.table_.data(), others.words_, filled}, rows(2 * track),
                      chosen_in_pair, rows((2 * track) + 1), &out(track, 0));
  }
  if (&others == this) out.diagonal().setZero();
  return out;
}

AffinityPooling::AffinityPooling(const FloatMatrix& affinities, const std::vector<IndexList>& sets,
                                 const Execution& execution)
    : sum_(sets.size(), affinities.cols()), max_(sets.size(), affinities.cols()) {
  const auto& kernel = kernel_for<kernels::PreferenceKernels>(execution);
  for (Index set = 0; set < sum_.rows(); ++set) {
    kernel.pool(affinities.data(), affinities.cols(), sets[set].data(), size_of(sets[set]),
                &sum_(set, 0), &max_(set, 0));
  }
}

Index AffinityPooling::closest(Index set, Index track) const {
  kernels::Word bits = 0;
  std::memcpy(&bits, &max_(set, track), sizeof bits);
  return bits % (1U << kernels::number_bits);
}

}  // namespace trajkit::motion
