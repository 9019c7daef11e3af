#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "trajkit/arrays.hpp"

namespace trajkit::index {

/// Each run of this many bytes of a section has a checksum in the file.
inline constexpr Index page_bytes = 4096;

constexpr Index pages_in(Index bytes) { return (bytes + page_bytes - 1) / page_bytes; }

/// A change to any one word changes it.
std::uint64_t checksum(std::string_view bytes, std::uint64_t seed);

[[noreturn]] void throw_damaged(const std::string& file, const std::string& cause);

/// The checksums of one section of a mapped file. A page is checked once, when it is first read.
class Pages {
 public:
  /// Page i was summed with the seed `first_seed + i`.
  Pages(std::string_view bytes, const std::uint64_t* sums, std::uint64_t first_seed,
        std::string file)
      : bytes_(bytes),
        sums_(sums),
        first_seed_(first_seed),
        file_(std::move(file)),
        verified_(new std::atomic<bool>[pages_in(static_cast<Index>(bytes.size()))]()) {}

  void check(std::uint64_t begin, std::uint64_t end) const {
    for (std::uint64_t page = begin / page_bytes; page * page_bytes < end; ++page) {
      if (!verified_[page].load(std::memory_order_relaxed)) check_page(page);
    }
  }

  [[nodiscard]] const std::string& file() const { return file_; }

 private:
  void check_page(std::uint64_t page) const;

  std::string_view bytes_;
  const std::uint64_t* sums_;
  std::uint64_t first_seed_;
  std::string file_;
  std::unique_ptr<std::atomic<bool>[]> verified_;
};

/// An array in memory or in a mapped file. Nothing that a file holds can lead a read outside it.
template <class T>
struct Section {
  using Value = T;

  const T* unchecked = nullptr;
  Index size = 0;
  std::shared_ptr<const Pages> pages = nullptr;  ///< null in memory

  [[nodiscard]] const T* read(Index begin, Index count) const {
    if (begin < 0 || count < 0 || begin > size - count) refuse();
    if (pages) pages->check(begin * sizeof(T), (begin + count) * sizeof(T));
    return unchecked + begin;
  }

  const T& operator[](Index i) const { return *read(i, 1); }

  /// Starts to fetch what `read` will soon be asked for.
  void prefetch(Index begin, Index count) const {
    if (begin < 0 || begin > size - count) return;
    const auto* bytes = reinterpret_cast<const char*>(unchecked + begin);
    for (std::size_t at = 0; at < count * sizeof(T); at += 64) __builtin_prefetch(bytes + at);
    // Or GCC takes the function to have no effect, and drops every call.
    asm volatile("");
  }

  [[noreturn]] void refuse() const {
    throw_damaged(pages ? pages->file() : "the index", "its parts do not agree");
  }
};

}  // namespace trajkit::index
