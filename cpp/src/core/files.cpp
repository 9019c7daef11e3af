#include "core/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <cerrno>
#include <cstdio>
#include <random>
#include <string>
#include <system_error>

#include "core/text.hpp"
#include "trajkit/errors.hpp"
#include "trajkit/limits.hpp"

namespace trajkit {
namespace {

[[noreturn]] void fail(const std::filesystem::path& path) {
  throw std::system_error(errno, std::generic_category(), path.string());
}

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Neither a thread nor a process id is unique among all who may share a folder.
std::filesystem::path temporary_for(const std::filesystem::path& target) {
  std::random_device random;
  return target.parent_path() / message(".trajkit-", random(), "-", random(), ".part");
}

/// Whether there is a file to replace. A rename would ask only the folder, and take a device too.
bool check_target(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return false;
  if (!S_ISREG(status.st_mode)) {
    throw std::system_error(S_ISDIR(status.st_mode) ? EISDIR : EINVAL, std::generic_category(),
                            path.string() + " is not a file");
  }
  // The superuser has access to everything.
  if (access(path.c_str(), W_OK) != 0 || (status.st_mode & 0222U) == 0) {
    throw std::system_error(EACCES, std::generic_category(), path.string() + " is read-only");
  }
  return true;
}

/// The mode and any access list, and the owner and the group where that is allowed. On a file
/// system that has none of those, the temporary file stays as it is.
void copy_permissions(const std::filesystem::path& source, int temporary) {
  struct stat wanted{};
  if (stat(source.c_str(), &wanted) != 0) return;
  if (fchown(temporary, wanted.st_uid, wanted.st_gid) != 0 &&
      fchown(temporary, static_cast<uid_t>(-1), wanted.st_gid) != 0) {
    // Another group gets only what everyone had.
    fchmod(temporary, wanted.st_mode & (0707U | (wanted.st_mode & 0007U) << 3U));
    return;
  }
#ifdef __linux__
  const char* name = "system.posix_acl_access";
  std::string list(std::size_t{1} << 16U, '\0');  // the most that an attribute holds
  if (const auto size = getxattr(source.c_str(), name, list.data(), list.size()); size > 0) {
    fsetxattr(temporary, name, list.data(), size, 0);
  } else {
    fremovexattr(temporary, name);
  }
#endif
  fchmod(temporary, wanted.st_mode & 07777U);
}

}  // namespace

std::shared_ptr<const char> map_file(const std::filesystem::path& path, const char* kind,
                                     Index& size) {
  require(!exists(path) || is_regular_file(path), path.string(),
          " is not a file, so it is not a trajkit ", kind);
  const File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) fail(path);
  size = status.st_size;
  require<TooLarge>(size <= max_index_bytes, path.string(),
                    " is over the limit of 1 TB for a trajkit ", kind);
  if (size == 0) return nullptr;
  void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, fileno(file.get()), 0);
  if (start == MAP_FAILED) fail(path);
  return {static_cast<char*>(start), [size](char* mapped) { munmap(mapped, size); }};
}

void replace_file(const std::filesystem::path& path,
                  const std::function<void(const ByteSink&)>& write) {
  // Only its owner may open the temporary copy of a file that exists, until it gets that file's
  // permissions.
  const bool replaces = check_target(path);
  const std::filesystem::path target = replaces ? std::filesystem::canonical(path) : path;
  const std::filesystem::path temporary = temporary_for(target);
  const int fd =
      ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
  if (fd < 0) fail(path);
  const File file(fdopen(fd, "wb"), std::fclose);
  try {
    if (!file) {
      close(fd);
      fail(path);
    }
    const auto sink = [&](std::string_view bytes) {
      if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size())
        fail(path);
    };
    write(sink);
    copy_permissions(target, fd);
    if (std::fflush(file.get()) != 0 || fsync(fd) != 0) fail(path);
    std::filesystem::rename(temporary, target);
  } catch (...) {
    std::error_code ignored;
    std::filesystem::remove(temporary, ignored);
    throw;
  }
}

}  // namespace trajkit
