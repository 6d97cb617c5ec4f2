#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

InputError failure(const fs::path& path, std::string_view action) {
  return {path.string(), fmt::format("cannot {}: {}", action, std::strerror(errno))};
}

void write_all(const Descriptor& file, std::string_view content, const fs::path& path) {
  while (!content.empty()) {
    const ssize_t written = write(file.get(), content.data(), content.size());
    if (written < 0) throw failure(path, "write it");
    content.remove_prefix(static_cast<std::size_t>(written));
  }
}

const char* create_folder(const fs::path& folder) {
  if (folder.empty()) return ".";
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError{folder.string(), "cannot create the folder: " + error.message()};
  return folder.c_str();
}

}  // namespace

void Descriptor::close() {
  if (descriptor_ >= 0) ::close(descriptor_);
  descriptor_ = -1;
}

std::string read_file(const fs::path& path) {
  const Descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (file.get() < 0) throw failure(path, "read it");
  const auto check_size = [&](std::size_t bytes) {
    if (bytes > kLargestFileBytes) {
      throw InputError{path.string(),
                       fmt::format("larger than the limit of {} MiB", kLargestFileBytes >> 20U)};
    }
  };
  std::string content;
  std::error_code no_size;
  if (const auto bytes = fs::file_size(path, no_size); !no_size) {
    check_size(bytes);
    content.reserve(bytes);
  }
  std::array<char, 65536> chunk{};
  while (const ssize_t count = read(file.get(), chunk.data(), chunk.size())) {
    if (count < 0) throw failure(path, "read it");
    check_size(content.size() + static_cast<std::size_t>(count));
    content.append(chunk.data(), static_cast<std::size_t>(count));
  }
  return content;
}

void write_file(const fs::path& path, std::string_view content) {
  std::error_code absent;
  const fs::file_status status = fs::status(path, absent);
  if (fs::exists(status) && (!fs::is_regular_file(status) || path.string().starts_with("/dev/fd/") ||
                             path.parent_path() == "/dev")) {
    const Descriptor device{open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC)};
    if (device.get() < 0) throw failure(path, "write it");
    write_all(device, content, path);
    return;
  }
  const fs::path target = fs::exists(status) ? fs::canonical(path) : path;  // keeps a symbolic link
  create_folder(target.parent_path());
  const fs::path draft = fmt::format("{}.{}.tmp", target.string(), getpid());
  try {
    const Descriptor file{open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)};
    if (file.get() < 0) throw failure(path, "write it");
    write_all(file, content, path);
    if (fs::exists(status)) fs::permissions(draft, status.permissions());
    if (fsync(file.get()) != 0 || rename(draft.c_str(), target.c_str()) != 0) throw failure(path, "write it");
  } catch (...) {
    fs::remove(draft, absent);
    throw;
  }
}

FolderLock::FolderLock(const fs::path& folder)
    : folder_(open(create_folder(folder), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (folder_.get() < 0 || flock(folder_.get(), LOCK_EX) != 0) throw failure(folder, "lock the folder");
}

}  // namespace kg::gate
