#include "routes/index/format.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>
#include <vector>

#include "core/files.hpp"
#include "core/text.hpp"

namespace trajkit {
namespace index {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file is mapped as it is");

constexpr Index pages_per_write = 1024;

template <class S>
constexpr Index entry_bytes = sizeof(typename std::decay_t<S>::Value);

template <class T>
std::string_view bytes_of(const T* data, Index count) {
  return {reinterpret_cast<const char*>(data), count * sizeof(T)};
}

Header read_header(std::string_view bytes, const std::string& name) {
  const std::string_view start = bytes.substr(0, signature.size());
  require(start == signature.substr(0, start.size()), name, " is not a trajkit index");
  // Any file is longer, as its header is padded.
  if (bytes.size() < sizeof(Header)) throw_damaged(name, "it is cut short");
  Header header{};
  std::memcpy(&header, bytes.data(), offsetof(Header, metadata));
  std::memcpy(&header, bytes.data(), header.summed().size());
  std::memcpy(&header.sum, bytes.data() + header.summed().size(), sizeof header.sum);
  require(header.version <= format_version, name, " has format version ", header.version,
          ", but this trajkit reads up to ", format_version,
          "; upgrade it, unless the file is damaged");
  if (header.sum != header.true_sum()) {
    throw_damaged(name, "its header does not match its checksum");
  }
  return header;
}

bool is_consistent(const Contents& contents) {
  const IndexMetadata& metadata = contents.metadata;
  const Plane& plane = metadata.plane;
  const auto is_length = [](double value) { return value >= 0 && value <= 10 * max_coordinate; };
  const auto is_place = [&](const std::array<double, 3>& values) {
    return std::all_of(values.begin(), values.end(),
                       [&](double value) { return is_length(std::abs(value)); });
  };
  if (metadata.dimensions < 2 || metadata.dimensions > 3 || metadata.size < 0 ||
      metadata.size > max_count) {
    return false;
  }
  const auto is_whole = [&](const Polylines& set) {
    return set.offsets.size == metadata.size + 1 &&
           (set.times.size == 0 || set.times.size == set.points.size / metadata.dimensions);
  };
  const Index rows = contents.points.size / metadata.dimensions;
  return metadata.frame >= 0 && metadata.frame <= metadata.dimensions - 1 &&
         metadata.too_short >= 0 && metadata.too_short <= metadata.size && metadata.longest >= 0 &&
         metadata.longest <= rows && is_length(metadata.step) &&
         is_length(metadata.longest_segment) && is_length(plane.unit) && metadata.quantum >= 0 &&
         metadata.quantum <= Plane::reach && metadata.quantisation_error >= 0 &&
         plane.unit >= 1 / max_coordinate && is_place(plane.origin) && is_place(plane.axes[0]) &&
         is_place(plane.axes[1]) && is_whole(contents) && is_whole(contents.as_given()) &&
         (metadata.step > 0 || !contents.has_given()) &&
         contents.descriptors.size == metadata.size && contents.bands.size <= metadata.size &&
         contents.blocks.size == first_block(metadata.size, rows) &&
         contents.block_order.size <= std::min(contents.blocks.size, max_count);
}

}  // namespace

std::shared_ptr<const Contents> parse(const std::shared_ptr<const char>& start, Index size,
                                      const std::string& name) {
  const Header header = read_header(bytes_of(start.get(), size), name);
  Index sums_start = padded(header.stored_size());
  Index pages = 0;
  for (const Index bytes : header.bytes) {
    if (bytes < 0 || bytes > max_index_bytes) throw_damaged(name, "its parts do not agree");
    sums_start += padded(bytes);
    pages += pages_in(bytes);
  }
  if (const Index whole = sums_start + (pages * 8); size != whole) {
    throw_damaged(name, message(size < whole ? "it is cut short, and " : "it ", "has ", size,
                                " bytes in place of ", whole));
  }

  Contents contents;
  contents.metadata = header.metadata;
  contents.dimensions = contents.given.dimensions = header.metadata.dimensions;
  contents.from_version_1 = header.version == 1;
  contents.owners = {start};
  const auto* sums = reinterpret_cast<const std::uint64_t*>(start.get() + sums_start);
  const char* next = start.get() + padded(header.stored_size());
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
  return std::make_shared<const Contents>(std::move(contents));
}

}  // namespace index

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
  // A later version would claim to know the trajectories as they were given.
  Header header{
      {}, contents.from_version_1 ? std::uint16_t{1} : format_version, contents.metadata, {}, 0};
  signature.copy(header.signed_as.data(), signature.size());
  std::vector<std::pair<Index, Index>> pieces;
  for (Index i = 0; i < Contents::sections; ++i) {
    header.bytes[i] = sections[i].size;
    for (Index at = 0; at < sections[i].size; at += pages_per_write * page_bytes) {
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
  put(std::string(header.summed()).append(bytes_of(&header.sum, 1)));
  std::vector<std::uint64_t> sums;
  // With no work named, the pieces stay on this thread and in order.
  parallel_for({"saving", static_cast<Index>(pieces.size())}, execution, [&](Index task, auto&) {
    const auto [i, at] = pieces[task];
    const Index count = std::min(pages_per_write * page_bytes, sections[i].size - at);
    const std::string_view bytes = bytes_of(sections[i].read(at, count), count);
    for (Index start = 0; start < count; start += page_bytes) {
      sums.push_back(checksum(bytes.substr(start, page_bytes), header.sum + sums.size()));
    }
    put(bytes);
  });
  sink(bytes_of(sums.data(), static_cast<Index>(sums.size())));
}

RouteIndex RouteIndex::open(const std::filesystem::path& path) {
  Index size = 0;
  const std::shared_ptr<const char> mapped = map_file(path, "index", size);
  return RouteIndex(index::parse(mapped, size, path.string()));
}

void RouteIndex::save(const std::filesystem::path& path, const Attachments& attachments,
                      const Execution& execution) const {
  replace_file(path, [&](const ByteSink& sink) { write(sink, attachments, execution); });
}

}  // namespace trajkit
