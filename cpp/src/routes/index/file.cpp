// The file is a header, the sections, each padded to 64 bytes, and the checksums of their pages.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>
#include <system_error>
#include <type_traits>
#include <vector>

#include "parallel_for.hpp"
#include "routes/index/contents.hpp"

namespace trajkit {
namespace index {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file is mapped as it is");

constexpr std::string_view signature = "trajkit index\n";
constexpr std::uint16_t format_version = 1;
constexpr Index alignment = 64;
constexpr Index pages_a_write = 1024;

struct Header {
  std::array<char, signature.size()> signed_as;
  std::uint16_t version;
  Facts facts;
  std::array<Index, Contents::sections> bytes;
  std::uint64_t sum;  ///< of all above; it also seeds the pages, which ties them to this file

  [[nodiscard]] std::uint64_t true_sum() const {
    return checksum({reinterpret_cast<const char*>(this), offsetof(Header, sum)}, 0);
  }
};
static_assert(sizeof(Header) == 272);

constexpr Index padded(Index bytes) { return (bytes + alignment - 1) / alignment * alignment; }

template <class S>
constexpr Index entry_bytes = sizeof(typename std::decay_t<S>::Value);

template <class T>
std::string_view bytes_of(const T* data, Index count) {
  return {reinterpret_cast<const char*>(data), count * sizeof(T)};
}

[[noreturn]] void fail(const std::filesystem::path& path) {
  throw std::system_error(errno, std::generic_category(), path.string());
}

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

std::shared_ptr<const char> map_file(const std::filesystem::path& path, Index& size) {
  if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path)) {
    throw std::invalid_argument(path.string() + " is not a file, so it is not a trajkit index");
  }
  const File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) fail(path);
  size = status.st_size;
  if (size == 0) return nullptr;
  void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, fileno(file.get()), 0);
  if (start == MAP_FAILED) fail(path);
  return {static_cast<char*>(start), [size](char* mapped) { munmap(mapped, size); }};
}

Header read_header(std::string_view bytes, const std::string& name) {
  const std::string_view start = bytes.substr(0, signature.size());
  if (start != signature.substr(0, start.size())) {
    throw std::invalid_argument(name + " is not a trajkit index");
  }
  if (bytes.size() < sizeof(Header)) throw_damaged(name, "it is cut short");
  Header header{};
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.version > format_version) {
    throw std::invalid_argument(name + " has format version " + std::to_string(header.version) +
                                ", but this trajkit reads up to " + std::to_string(format_version) +
                                "; upgrade it, unless the file is damaged");
  }
  if (header.sum != header.true_sum()) {
    throw_damaged(name, "its header does not match its checksum");
  }
  return header;
}

bool is_consistent(const Contents& contents) {
  const Facts& facts = contents.facts;
  const Plane& plane = facts.plane;
  const auto is_length = [](double value) { return value >= 0 && value <= 10 * max_coordinate; };
  const auto is_place = [&](const std::array<double, 3>& values) {
    return std::all_of(values.begin(), values.end(),
                       [&](double value) { return is_length(std::abs(value)); });
  };
  if (facts.dimensions < 2 || facts.dimensions > 3 || facts.size < 0 || facts.size > max_count) {
    return false;
  }
  const Index rows = contents.points.size / facts.dimensions;
  return facts.frame >= 0 && facts.frame <= facts.dimensions - 1 && facts.too_short >= 0 &&
         facts.too_short <= facts.size && facts.longest >= 0 && facts.longest <= rows &&
         is_length(facts.step) && is_length(facts.longest_segment) && is_length(plane.unit) &&
         facts.grain >= 0 && facts.grain <= Plane::reach && facts.grain_error >= 0 &&
         plane.unit >= 1 / max_coordinate && is_place(plane.origin) && is_place(plane.axes[0]) &&
         is_place(plane.axes[1]) && contents.offsets.size == facts.size + 1 &&
         contents.outlines.size == facts.size && contents.bands.size <= facts.size &&
         (contents.times.size == 0 || contents.times.size == rows) &&
         contents.beads.size == first_bead(facts.size, rows) &&
         contents.bead_order.size <= std::min(contents.beads.size, max_count);
}

}  // namespace
}  // namespace index

RouteIndex RouteIndex::open(const std::filesystem::path& path) {
  using namespace index;
  const std::string name = path.string();
  Index size = 0;
  const std::shared_ptr<const char> mapped = map_file(path, size);
  const Header header = read_header(bytes_of(mapped.get(), size), name);
  Index sums_start = padded(sizeof header);
  Index pages = 0;
  for (const Index bytes : header.bytes) {
    if (bytes < 0 || bytes > Index{1} << 56) throw_damaged(name, "its parts do not agree");
    sums_start += padded(bytes);
    pages += pages_in(bytes);
  }
  if (const Index whole = sums_start + (pages * 8); size != whole) {
    throw_damaged(name, std::string(size < whole ? "it is cut short, and " : "it ") + "has " +
                            std::to_string(size) + " bytes in place of " + std::to_string(whole));
  }

  Contents contents;
  contents.facts = header.facts;
  contents.owner = mapped;
  const auto* sums = reinterpret_cast<const std::uint64_t*>(mapped.get() + sums_start);
  const char* next = mapped.get() + padded(sizeof header);
  const Index* bytes = header.bytes.data();
  Index page = 0;
  Contents::each_section(contents, [&](auto& section) {
    section = {reinterpret_cast<decltype(section.unchecked)>(next),
               *bytes / entry_bytes<decltype(section)>,
               std::make_shared<const Pages>(bytes_of(next, *bytes), sums + page, header.sum + page,
                                             name)};
    next += padded(*bytes);
    page += pages_in(*bytes++);
  });
  if (!is_consistent(contents)) contents.offsets.refuse();
  return RouteIndex(std::make_shared<const Contents>(std::move(contents)));
}

void RouteIndex::write(const std::function<void(std::string_view)>& sink,
                       const Attachments& attachments, const Execution& execution) const {
  using namespace index;
  Contents contents = *contents_;
  contents.description = {attachments.description.data(),
                          static_cast<Index>(attachments.description.size())};
  contents.ids = {attachments.ids.data(), static_cast<Index>(attachments.ids.size())};
  std::vector<Section<char>> sections;
  Contents::each_section(contents, [&](const auto& section) {
    sections.push_back({reinterpret_cast<const char*>(section.unchecked),
                        section.size * entry_bytes<decltype(section)>, section.pages});
  });
  Header header{{}, format_version, contents.facts, {}, 0};
  signature.copy(header.signed_as.data(), signature.size());
  std::vector<std::pair<Index, Index>> pieces;
  for (Index i = 0; i < Contents::sections; ++i) {
    header.bytes[i] = sections[i].size;
    for (Index at = 0; at < sections[i].size; at += pages_a_write * page_bytes) {
      pieces.emplace_back(i, at);
    }
  }
  header.sum = header.true_sum();

  const auto put = [&](std::string_view bytes) {
    static constexpr std::array<char, alignment> zeros{};
    const auto size = static_cast<Index>(bytes.size());
    sink(bytes);
    sink(bytes_of(zeros.data(), padded(size) - size));
  };
  put(bytes_of(&header, 1));
  std::vector<std::uint64_t> sums;
  // With no work named, the pieces stay on this thread and in order.
  parallel_for({"saving", static_cast<Index>(pieces.size())}, execution, [&](Index task, auto&) {
    const auto [i, at] = pieces[task];
    const Index count = std::min(pages_a_write * page_bytes, sections[i].size - at);
    const std::string_view bytes = bytes_of(sections[i].read(at, count), count);
    for (Index start = 0; start < count; start += page_bytes) {
      sums.push_back(checksum(bytes.substr(start, page_bytes), header.sum + sums.size()));
    }
    put(bytes);
  });
  sink(bytes_of(sums.data(), static_cast<Index>(sums.size())));
}

void RouteIndex::save(const std::filesystem::path& path, const Attachments& attachments,
                      const Execution& execution) const {
  using namespace index;
  static std::atomic<int> drafts{0};
  std::filesystem::path draft = path;
  draft += "." + std::to_string(getpid()) + "." + std::to_string(drafts++) + ".part";
  const File file(std::fopen(draft.c_str(), "wbe"), std::fclose);
  if (!file) fail(path);
  try {
    const auto sink = [&](std::string_view bytes) {
      if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size()) fail(path);
    };
    write(sink, attachments, execution);
    if (std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0) fail(path);
    std::filesystem::rename(draft, path);
  } catch (...) {
    std::error_code ignored;
    std::filesystem::remove(draft, ignored);
    throw;
  }
}

}  // namespace trajkit
