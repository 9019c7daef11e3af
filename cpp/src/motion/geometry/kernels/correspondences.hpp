#pragma once

// The kernels for two-frame geometry.
// Vector lanes hold frame pairs, so one pass over some tracks fits a model in every pair at once.

#include <cstdint>

#include "core/kernel.hpp"

namespace trajkit::kernels {

using Word = std::uint32_t;

/// One vector of the widest kind. Counts of frame pairs are multiples of this.
inline constexpr Index lane_block = 16;

/// A track in some frame pairs is a row over the pairs for each of these. All are 0 where the track
/// is unseen in either frame.
enum Field : std::uint8_t { from_x, from_y, to_x, to_y, pair_weight, field_count };

/// Tracks, one after another.
struct Correspondences {
  const float* data;
  Index pairs;
};

/// Some of the tracks, and a weight for each of all the tracks.
struct WeightedTracks {
  const Index* tracks;
  const float* weights;
  Index size;
};

/// The models of one motion are a row over the pairs for each of these. A linear form takes three
/// rows, for 1, x and y.
enum ModelRow : std::uint8_t {
  translation_rows = 0,   ///< the mean step in x and y
  affine_rows = 2,        ///< two forms
  homography_rows = 8,    ///< three forms: x, y and their divisor
  fundamental_rows = 17,  ///< three forms: the epipolar line
  parallax_rows = 26,     ///< the step in x and y for one unit of depth, and a form for depth 0
  centre_rows = 31,       ///< the mean position
  spread_row = 33,        ///< the mean squared distance from it
  support_row = 34,       ///< the effective number of tracks, (Σw)² / Σw²
  model_rows = 35
};

/// What `measure` gives for a track: log2 of its mean squared distance from each model. The robust
/// ones are means of logarithms, so that a few bad pairs count for little.
enum Residual : std::uint8_t {
  translation_residual,
  affine_residual,
  homography_residual,
  epipolar_residual,
  subspace_residual,  ///< the homography, and one depth for all pairs
  robust_homography_residual,
  robust_epipolar_residual,
  total_weight,       ///< the summed weight of the pairs that see it
  relative_distance,  ///< log2 of its squared distance from the centre, over the motion's spread
  divergence_cosine,  ///< between its offset from the centre, and its step less the mean step
  step_cosine,        ///< between its step and the mean step
  heading_cosine,     ///< between its offset from the centre and the mean step
  residual_count
};

struct FitKernels {
  /// Least-squares models. `scratch` holds (2 * pairs + 1) * members.size floats.
  void (*fit)(Correspondences, WeightedTracks, float* scratch, float* models);
  /// Writes `residual_count` floats for each of the tracks.
  void (*measure)(Correspondences, const Index* tracks, Index size, const float* models,
                  float* residual_rows);

  TRAJKIT_KERNEL_VARIANTS(FitKernels);
};

enum class Geometry : std::uint8_t { affine, homography, fundamental };

/// Hypotheses come in sets, of which a track prefers about a tenth.
inline constexpr Index set_size = 32, preferred = 3;
inline constexpr Index hypothesis_rows = 9;
inline constexpr Index largest_sample = 12;
/// A track's number fits in this many bits.
inline constexpr int number_bits = 12;

/// How to make a hypothesis: from the `size` tracks that are nearest to track `first`, among it and
/// those after it up to `last`.
struct LocalSample {
  Index first, last, size;
  float step_weight;  ///< of a difference in the step, against one in the position
};

/// Rows of bits, with a column for each of some tracks. So many columns take `lane_block` words:
/// the first sixteen are their lowest bits, and so on.
inline constexpr Index word_block = 32 * lane_block;

struct BitTable {
  const Word* words;
  Index stride;   ///< the words in a row
  Index columns;  ///< a multiple of `lane_block`
};

/// Some rows of a table. Their count is a multiple of `lane_block`.
struct BitRows {
  const std::int32_t* numbers;
  Index size;
};

struct PreferenceKernels {
  /// In each pair, `shuffled` holds the tracks that it sees, in an order of its own.
  void (*propose)(Correspondences shuffled, Geometry, const LocalSample&, float* hypothesis);
  /// The numbers of the set's hypotheses that fit a track best, as `preferred` rows over the pairs.
  /// Returns the mean logarithm of its squared distance from the second best, as the best may have
  /// been fitted to the track itself.
  float (*prefer)(Correspondences track, Geometry, const float* set, std::int32_t* numbers);
  /// A track's affinity with each column: the share of preferences that they have in common, to the
  /// fourth power. `chosen` are the rows of its hypotheses, `each` in every pair, and `seen` those
  /// of the pairs that see it.
  void (*affinities)(BitTable, BitRows chosen, Index each, BitRows seen, float* out);
  /// Over some rows of a matrix that is nowhere negative, the sum and the greatest of each of its
  /// columns, a multiple of `lane_block`. The greatest has its row's number in its lowest bits.
  void (*pool)(const float* matrix, Index columns, const Index* rows, Index size, float* sum,
               float* largest);

  TRAJKIT_KERNEL_VARIANTS(PreferenceKernels);
};

}  // namespace trajkit::kernels
