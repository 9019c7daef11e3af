#pragma once

// The steps from the features of tracks to their groups.

#include "motion/dendrogram.hpp"
#include "motion/scene.hpp"
#include "trajkit/motion/model.hpp"

namespace trajkit::motion {

/// Evens out the spread of a scene's features, by (C + λ trace(C) I)^(-1/2) for the covariance C of
/// the `sample` of them. `unseen` is the share of the scene's points that are unseen. It leaves out
/// the scaled-down half of each feature, which changes no group.
///
/// A turning motion spreads its features widely in two directions, and Ward's method would rather
/// cut that in half than heed a narrow gap to another motion.
FloatMatrix whiten(const FloatMatrix& features, const IndexList& sample, double unseen,
                   const Execution& execution);

/// Ward's dendrogram over the rows of a matrix. Here and in `nearest_rows` the rows must be
/// centred, since distances come from their products.
Dendrogram ward(const FloatMatrix& points, const Execution& execution);

/// For each row of `points`, the nearest row of `among`.
Indices nearest_rows(const FloatMatrix& points, const FloatMatrix& among,
                     const Execution& execution);

/// The number of groups, from 1 to 6, at which to cut a dendrogram over `tracks`: the k that
/// minimises the mean of log(residual) + k log(1.35).
///
/// The residuals are from a plane through each group's mean track. A full subspace of rank 4 holds
/// two simple motions as easily as one, and counted far worse.
Index count_motions(const Scene& scene, const IndexList& tracks, const Dendrogram& ward,
                    const Model& model, const Execution& execution);

}  // namespace trajkit::motion
