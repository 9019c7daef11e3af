#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

#include "trajkit/arrays.hpp"

namespace trajkit {

// Both throw `std::system_error` if the system refuses.

/// The bytes of a file, or null if it has none. `kind`, such as "index", is for messages.
std::shared_ptr<const char> map_file(const std::filesystem::path& path, const char* kind,
                                     Index& size);

using ByteSink = std::function<void(std::string_view)>;

/// The file gets what `write` gives to its argument. It appears whole or not at all, and keeps the
/// permissions of one that it replaces.
void replace_file(const std::filesystem::path& path,
                  const std::function<void(const ByteSink&)>& write);

}  // namespace trajkit
