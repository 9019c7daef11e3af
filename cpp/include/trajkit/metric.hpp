#pragma once

#include <cstdint>

/// The table of classical measures. Each is defined in src/routes/measures/kernels/classical.
// clang-format off
#define TRAJKIT_CLASSICAL_METRICS(X)                                                               \
  X(euclidean) /* sqrt(E(0)), for m = n only */                                                    \
  X(dtw)       /* the least sum of distances along an alignment */                                 \
  X(frechet)   /* discrete: the least largest distance along an alignment */                       \
  X(lcss)      /* 1 - L / m, where L points match in order */                                      \
  X(edr)       /* the fewest insertions, deletions and replacements that make all points match */  \
  X(erp)       /* the least sum of distances, where a point with no partner pays that to `gap` */  \
  X(hausdorff) /* the farthest that a point of either is from all points of the other */           \
  X(sspd)      /* the mean distance of one's points from the other's polyline, both ways */        \
  X(continuous_frechet) /* the same as frechet, for all places along both polylines */             \
  /* end of the table */
// clang-format on

namespace trajkit {

/// For P of m points and Q of n >= m, let E(s) be the sum of |P[i] - Q[s + i]|^2, and AP(s) the
/// sum of squared distances from the points of Q that are left over to the nearer end of P.
/// The first three slide P along Q, and do not obey the triangle inequality. The others are the
/// classical measures above. They take time m * n, `euclidean` aside, and memory m + n.
enum class Metric : std::uint8_t {
  pbmed,  ///< sqrt(min (E + AP) / n) * n / m: a score for whole routes
  bmed,   ///< sqrt(min E / m): a length, for a part against a whole
  cbmed,  ///< `bmed` over real offsets, with Q interpolated linearly
#define TRAJKIT_ENUMERATOR(name) name,
  TRAJKIT_CLASSICAL_METRICS(TRAJKIT_ENUMERATOR)
#undef TRAJKIT_ENUMERATOR
};

}  // namespace trajkit
