#include "core/memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <fstream>
#include <new>
#include <optional>
#include <string>
#include <utility>

#include "core/text.hpp"
#include "trajkit/errors.hpp"

namespace trajkit {
namespace {

constexpr Index large_page = Index{2} << 20;
constexpr std::align_val_t cache_line{64};

// Smaller buffers malloc reuses well itself. With larger ones, a call's work outweighs its faults.
constexpr Index min_pooled = Index{64} << 10, max_pooled = Index{2} << 20;

struct FreeAligned {
  void operator()(void* data) const { ::operator delete(data, cache_line); }
};

struct FreeBuffer {
  std::unique_ptr<void, FreeAligned> data;
  Index bytes = 0;
};

// By rising size. A small call to `motion::segment` holds four buffers at a time.
thread_local std::array<FreeBuffer, 4> pool;

void sort_pool() {
  std::sort(pool.begin(), pool.end(),
            [](const FreeBuffer& a, const FreeBuffer& b) { return a.bytes < b.bytes; });
}

/// The number after the word `key` in a file, or its first word if there is no key.
std::optional<double> read_number(const char* path, const std::string& key = {}) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  double value = 0;
  return file >> value ? std::optional(value) : std::nullopt;
}

double free_memory() {
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  double bytes = page * static_cast<double>(sysconf(_SC_PHYS_PAGES));
  if (const auto kilobytes = read_number("/proc/meminfo", "MemAvailable:")) {
    bytes = *kilobytes * 1024;
  }
  // A container of either cgroup version. What it has cached of files can be given up, so that is
  // free.
  if (const auto limit = read_number("/sys/fs/cgroup/memory.max")) {
    bytes = std::min(bytes, *limit - read_number("/sys/fs/cgroup/memory.stat", "anon").value_or(0));
  }
  if (const auto limit = read_number("/sys/fs/cgroup/memory/memory.limit_in_bytes")) {
    bytes = std::min(
        bytes, *limit - read_number("/sys/fs/cgroup/memory/memory.stat", "total_rss").value_or(0));
  }
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    const double mapped = page * read_number("/proc/self/statm").value_or(0);
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur) - mapped);
  }
  return std::max(bytes, 0.0);
}

std::string size_text(double bytes) {
  constexpr std::array units{" MB", " GB", " TB", " PB"};
  double value = bytes / 1e6;
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
  return text(value, 3) + units[unit];
}

}  // namespace

void require_memory(double bytes, std::string_view what, std::string_view advice) {
  if (bytes <= always_fits) return;
  const double available = free_memory();
  require<TooLarge>(bytes <= available, what, " needs ", size_text(bytes), ", but ",
                    size_text(available), " of memory is free; ", advice);
}

PooledBuffer::PooledBuffer(Index bytes) {
  for (FreeBuffer& buffer : pool) {
    if (bytes < min_pooled || buffer.bytes < bytes) continue;
    data_ = {buffer.data.release(), {std::exchange(buffer.bytes, 0)}};
    sort_pool();
    return;
  }
  data_ = {::operator new(bytes, cache_line), {bytes}};
}

void PooledBuffer::Release::operator()(void* data) const noexcept {
  FreeBuffer buffer{{data, {}}, bytes};
  if (bytes < min_pooled || bytes > max_pooled || bytes <= pool[0].bytes) return;
  pool[0] = std::move(buffer);
  sort_pool();
}

void prefer_large_pages([[maybe_unused]] void* data, [[maybe_unused]] Index bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes < 2 * large_page) return;
  const Index page = sysconf(_SC_PAGESIZE);
  const Index skip = page - static_cast<Index>(reinterpret_cast<std::uintptr_t>(data) % page);
  madvise(static_cast<char*>(data) + skip, bytes - skip, MADV_HUGEPAGE);
#endif
}

}  // namespace trajkit
