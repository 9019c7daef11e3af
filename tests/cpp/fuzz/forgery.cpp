#include "forgery.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <limits>
#include <new>
#include <numeric>
#include <stdexcept>

#include "../scenes.hpp"
#include "routes/index/format.hpp"

namespace forgery {
namespace {

using namespace trajkit;

constexpr Index largest_file = 1 << 20;

template <class T>
T odd_number(std::uint64_t pick) {
  using Limits = std::numeric_limits<T>;
  const std::array<T, 12> sizes{0,
                                1,
                                100,
                                T{1e6},
                                T{1e12},
                                T{1e-12},
                                T{1e25},
                                Limits::denorm_min(),
                                static_cast<T>(std::min<double>(1e49, Limits::max() / 1e3)),
                                Limits::max(),
                                Limits::infinity(),
                                Limits::quiet_NaN()};
  return (pick % 2 == 0 ? 1 : -1) * sizes[pick % 256 / 2 % sizes.size()];
}

void apply(const Edit& edit, char* part, Index size) {
  if (size < 8) return;
  const auto put = [&](auto value, Index ahead = 0) {
    const Index words = sizeof value / 4;
    const Index place = (edit.place + ahead) % (size / 4 / words * words) / words * words;
    std::memcpy(part + (4 * place), &value, sizeof value);
  };
  std::uint32_t word = 0;
  std::memcpy(&word, part + (4 * (edit.place % (size / 4))), sizeof word);
  switch (edit.change) {
    case Change::set_word:
      return put(static_cast<std::uint32_t>(edit.value));
    case Change::set_long:
      return put(edit.value);
    case Change::add:
      return put(word + static_cast<std::int8_t>(edit.value));
    case Change::odd_float:
      return put(odd_number<float>(edit.value));
    case Change::odd_double:
      return put(odd_number<double>(edit.value));
    default:
      for (Index i = 0; i < static_cast<Index>((edit.value >> 8) % 1024); ++i)
        put(odd_number<float>(edit.value), i);
  }
}

/// Each frame with and without a step. Half have times, and the largest has trees of three levels.
std::vector<std::string> sound_indexes() {
  std::vector<std::string> files;
  const auto add = [&](int count, int dimensions, Frame frame, const Step& step) {
    std::vector<Matrix> arrays =
        wave_arrays(count, 0, frame == Frame::planar ? 1 : 1e-3, dimensions);
    if (count > 0) arrays[0].conservativeResize(1, dimensions);
    const Trajectories set(arrays, frame);
    const Vector times = Vector::LinSpaced(set.count(), 0, 1000);
    const Trajectories timed(Buffers{set.points().data(),
                                     set.offsets().data(),
                                     times.data(),
                                     count,
                                     set.dimensions(),
                                     frame,
                                     {}});
    std::string& file = files.emplace_back();
    RouteIndex(files.size() % 2 == 1 ? timed : set, step)
        .write([&](std::string_view bytes) { file += bytes; }, {"about", "names"});
  };
  add(60, 2, Frame::planar, 1.5);
  add(9, 3, Frame::planar, NoStep{});
  add(9, 2, Frame::lonlat, NoStep{});
  add(9, 3, Frame::lonlat, 150.0);
  add(9, 3, Frame::lonlat_elevation, 150.0);
  add(0, 2, Frame::planar, 1.0);
  return files;
}

index::Header header_of(const std::string& file) {
  index::Header header{};
  std::memcpy(&header, file.data(), sizeof header);
  return header;
}

/// Gives the file the size that its header states, if that is small, and true checksums.
void seal_index(std::string& file) {
  index::Header header = header_of(file);
  header.sum = header.true_sum();
  std::memcpy(file.data(), &header, sizeof header);
  Index start = index::padded(sizeof header);
  std::vector<std::uint64_t> sums;
  for (const Index bytes : header.bytes) {
    if (bytes < 0 || bytes > largest_file) return;
    file.resize(std::max<Index>(static_cast<Index>(file.size()), start + bytes));
    const std::string_view section = std::string_view(file).substr(start, bytes);
    for (Index at = 0; at < bytes; at += index::page_bytes) {
      sums.push_back(
          index::checksum(section.substr(at, index::page_bytes), header.sum + sums.size()));
    }
    start += index::padded(bytes);
  }
  file.resize(start);
  for (const std::uint64_t& sum : sums)
    file.append(reinterpret_cast<const char*>(&sum), sizeof sum);
}

/// Runs every call, whatever becomes of the others.
bool none_refused(std::initializer_list<std::function<void()>> calls) {
  bool none = true;
  for (const auto& call : calls) {
    try {
      call();
    } catch (const std::invalid_argument&) {
      none = false;
    } catch (const TooLarge&) {
      none = false;
    }
  }
  return none;
}

bool use(const RouteIndex& index) {
  const Execution serial{1};
  const Trajectories none = index.take({nullptr, 0});
  // They claim the step of the index, since a forged one could ask for any amount of resampling.
  const Trajectories made(
      wave_arrays(2, 5, none.frame() == Frame::planar ? 1 : 1e-3, none.dimensions()));
  const Trajectories queries(Buffers{made.points().data(), made.offsets().data(), nullptr, 2,
                                     made.dimensions(), none.frame(), index.step()});
  Indices all(index.size());
  std::iota(all.begin(), all.end(), 0);
  const auto first = [&](Index count) {
    return index.take({all.data(), std::min(count, index.size())});
  };
  // Either direction resamples the index, and a forged point could make that take minutes.
  const bool may_resample = !index.contents().has_given() || [&] {
    const MatrixView given = index.contents().given.points_at(
        {0, index.contents().given.points.size / none.dimensions()});
    return index.step() >= 1 &&
           (given.size() == 0 ||
            given.cwiseAbs().maxCoeff() < (none.frame() == Frame::planar ? 1e4 : 10));
  }();
  const double far = std::numeric_limits<double>::infinity();
  return none_refused({
      [&] { (void)index.query(queries, 3, {}, serial); },
      [&] { (void)index.query(queries, 3, {Metric::cbmed, {}, may_resample}, serial); },
      [&] { (void)index.within(first(3), far, {Metric::bmed}, serial); },
      [&] { (void)(index.size() < 20 ? index.graph({2}, {}, serial) : Neighbours{}); },
      [&] {
        (void)index.find(first(2), none.frame() == Frame::planar ? 0.5 : 50,
                         {Metric::cbmed, {}, true}, serial);
      },
      [&] { (void)index.find(queries, far, {Metric::bmed}, serial); },
      [&] { (void)first(index.size()); },
      [&] { pdist(first(4), {Metric::cbmed, NoStep{}}, serial); },
      [&] { pdist(first(4), {Metric::dtw}, serial); },
      [&] { suggest_step(first(3), serial); },
      [&] { index.write([](std::string_view) {}, {index.description(), index.ids()}); },
  });
}

bool use(const motion::Model& model) {
  Matrix tracks = two_motions(12, 6);
  tracks.block(0, 4, 3, 4).setConstant(std::numeric_limits<double>::quiet_NaN());
  return none_refused({
      [&] { segment(tracks, std::nullopt, model); },
      [&] { complete(tracks, model); },
      [&] { fit_subspaces(tracks, Indices{{-1, 0, 1, 0, 0, 0, 0, 0, 0, 2, 2, 2}}, model); },
  });
}

void apply_to_pieces(const std::vector<Edit>& edits, char* start, Index size) {
  const Index words = size / 4;
  for (const Edit& edit : edits) {
    const Index begin = edit.part * words / 256, end = (edit.part + 1) * words / 256;
    apply(edit, start + (4 * begin), 4 * (end - begin));
  }
}

Indices labels_of(const Routes& found) {
  Indices labels(found.legs.size());
  for (Index k = 0; k < labels.size(); ++k) labels[k] = found.legs[k].route;
  return labels;
}

/// A shuttle that runs four times each way, and then once far to the side.
Trajectories shuttle_log(double side) {
  Matrix log = Matrix::Zero(181, 2);
  for (int k = 0; k < 161; ++k) log(k, 0) = 5 * (20 - std::abs((k % 40) - 20));
  for (int k = 161; k < 181; ++k) log(k, 1) = side * (k - 160);
  return Trajectories({log});
}

std::string valid_routes(bool has_places) {
  RouteOptions options;
  if (has_places)
    options.places = Trajectories({Matrix{{0, 0}}, Matrix{{95, -5}, {105, 0}, {95, 5}}});
  const Trajectories logs = shuttle_log(5);
  Routes found = find_routes(logs, options);
  found.profiles =
      learn_profiles(legs_of(logs, found), labels_of(found), {logs.frame(), found.scale});
  return to_bytes(found);
}

}  // namespace

std::vector<Edit> edits_in(std::string_view bytes) {
  std::vector<Edit> edits;
  for (; bytes.size() >= 12; bytes.remove_prefix(12)) {
    Edit& edit = edits.emplace_back();
    edit.part = bytes[0];
    edit.change =
        static_cast<Change>(static_cast<std::uint8_t>(bytes[1]) % static_cast<int>(Change::count));
    std::memcpy(&edit.place, &bytes[2], sizeof edit.place);
    std::memcpy(&edit.value, &bytes[4], sizeof edit.value);
  }
  return edits;
}

std::string forge_index(unsigned kind, const std::vector<Edit>& edits) {
  static const std::vector<std::string> valid = sound_indexes();
  std::string file = valid[kind % valid.size()];
  const index::Header header = header_of(file);
  for (const Edit& edit : edits) {
    Index start = 0, size = sizeof header;
    for (std::size_t i = 0; i < edit.part % (header.bytes.size() + 1); ++i) {
      start += index::padded(size);
      size = header.bytes[i];
    }
    apply(edit, &file[start], size);
  }
  seal_index(file);
  return file;
}

std::string forge_weights(const std::vector<Edit>& edits) {
  static const std::string valid = motion::Model::shipped().bytes();
  std::string file = valid;
  const auto checked = static_cast<Index>(file.size() - sizeof(std::uint64_t));
  apply_to_pieces(edits, file.data(), checked);
  std::uint64_t sum = 0xcbf29ce484222325;
  for (const unsigned char byte : std::string_view(file).substr(0, checked))
    sum = (sum ^ byte) * 0x100000001b3;
  std::memcpy(&file[checked], &sum, sizeof sum);
  return file;
}

bool use_index(std::string_view bytes) {
  // On the heap, where AddressSanitizer sees a read past the end. It does not watch a mapped file.
  static constexpr std::align_val_t alignment{index::alignment};
  const std::shared_ptr<char> copy(static_cast<char*>(operator new(bytes.size(), alignment)),
                                   [](char* start) { operator delete(start, alignment); });
  bytes.copy(copy.get(), bytes.size());
  bool used = false;
  return none_refused({[&] {
           used = use(RouteIndex(index::parse(copy, static_cast<Index>(bytes.size()), "forged")));
         }}) &&
         used;
}

bool use_weights(std::string_view bytes) {
  bool used = false;
  return none_refused({[&] { used = use(motion::Model::parse(bytes)); }}) && used;
}

std::string forge_routes(unsigned kind, const std::vector<Edit>& edits) {
  static const std::array<std::string, 2> valid{valid_routes(false), valid_routes(true)};
  std::string file = valid.at(kind % 2);
  const auto checked = static_cast<Index>(file.size() - sizeof(std::uint64_t));
  apply_to_pieces(edits, file.data(), checked);
  const std::uint64_t sum = index::checksum(std::string_view(file).substr(0, checked), 0);
  std::memcpy(&file[checked], &sum, sizeof sum);
  return file;
}

bool use_routes(std::string_view bytes) {
  return none_refused({[&] {
    const Routes opened = parse_routes(bytes, "the model");
    const Trajectories logs = shuttle_log(4);
    candidates(opened.model, logs);
    const Routes found = assign(opened.model, logs);
    if (opened.profiles) find_deviations(legs_of(logs, found), labels_of(found), *opened.profiles);
    to_bytes(update(opened.model, logs));
  }});
}

}  // namespace forgery
