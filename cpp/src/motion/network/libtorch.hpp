#pragma once

#include <filesystem>
#include <memory>

#include "motion/network/kernels/products.hpp"

namespace trajkit::motion {

/// Opens PyTorch's library, for `multiply`. Throws `std::invalid_argument`, saying how to get the
/// library, if it cannot be used.
class Libtorch;
std::shared_ptr<const Libtorch> open_libtorch(const std::filesystem::path& library);

/// As the native kernel does, but on the library's own threads.
void multiply(const Libtorch& torch, const kernels::Product& product);

}  // namespace trajkit::motion
