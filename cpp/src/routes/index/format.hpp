#pragma once

// The bytes of an index: a header, the sections, each padded to 64 bytes, and the checksums of
// their pages. docs/reference/stored-formats.md describes it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "routes/index/contents.hpp"

namespace trajkit::index {

inline constexpr std::string_view signature = "trajkit index\n";
inline constexpr std::uint16_t format_version = 2;
inline constexpr Index alignment = 64;

/// Version 1 lacks the last three sections, and their sizes in the header.
struct Header {
  std::array<char, signature.size()> signed_as;
  std::uint16_t version;
  IndexMetadata metadata;
  std::array<Index, Contents::sections> bytes;
  std::uint64_t sum;  ///< of all above; it also seeds the pages, which ties them to this file

  /// What a file has of it before the sum.
  [[nodiscard]] std::string_view summed() const {
    const std::size_t missing = version == 1 ? 3 * sizeof(Index) : 0;
    return {reinterpret_cast<const char*>(this), offsetof(Header, sum) - missing};
  }
  [[nodiscard]] std::uint64_t true_sum() const { return checksum(summed(), 0); }
  [[nodiscard]] Index stored_size() const {
    return static_cast<Index>(summed().size() + sizeof sum);
  }
};
static_assert(sizeof(Header) == 296);

constexpr Index padded(Index bytes) { return (bytes + alignment - 1) / alignment * alignment; }

/// The index in `size` bytes, which start on `alignment` and are kept. Only the header is read.
/// `name` is for messages.
std::shared_ptr<const Contents> parse(const std::shared_ptr<const char>& start, Index size,
                                      const std::string& name);

}  // namespace trajkit::index
