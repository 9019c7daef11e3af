#pragma once

#include "kernels/classical.hpp"
#include "kernels/merges.hpp"
#include "kernels/offsets.hpp"
#include "kernels/places.hpp"
#include "kernels/products.hpp"
#include "kernels/sketches.hpp"
#include "kernels/views.hpp"
#include "kernels/walks.hpp"
#include "trajkit/execution.hpp"

namespace trajkit {

// The kernels of the instruction set that was asked for, or of the widest that runs here.

const kernels::Kernels& pick_kernels(const Execution& execution, int dimensions);
const kernels::ClassicalKernels& pick_classical_kernels(const Execution& execution);
const kernels::WalkKernel& pick_walk_kernel(const Execution& execution);
const kernels::ProductKernel& pick_product_kernel(const Execution& execution);
const kernels::MergeKernel& pick_merge_kernel(const Execution& execution);
const kernels::FitKernels& pick_fit_kernels(const Execution& execution);
const kernels::PreferenceKernels& pick_preference_kernels(const Execution& execution);
const kernels::PlaceKernel& pick_place_kernel(const Execution& execution);
const kernels::SketchKernels& pick_sketch_kernels(const Execution& execution);

}  // namespace trajkit
