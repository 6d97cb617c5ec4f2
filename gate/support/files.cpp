#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <sys/stat.h>
#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>
#include "model/text.hpp"
#include "support/signals.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kPieceBytes = 65536;

bool is_stream(const fs::path& path) {
  std::error_code absent;
  const fs::file_status status = fs::status(path, absent);
  return fs::exists(status) && (!fs::is_regular_file(status) || path.string().starts_with("/dev/fd/") ||
                                path.parent_path() == "/dev");
}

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

fs::path create_folder(const fs::path& folder) {
  if (folder.empty()) return ".";
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError{folder.string(), "cannot create the folder: " + error.message()};
  return folder;
}

}  // namespace

void Descriptor::reset(int descriptor) {
  if (descriptor_ >= 0) ::close(descriptor_);
  descriptor_ = descriptor;
}

std::function<std::string()> read_in_pieces(const fs::path& path) {
  const auto file = std::make_shared<Descriptor>(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file->get() < 0) throw failure(path, "read it");
  std::error_code no_size;
  const std::uintmax_t size = fs::file_size(path, no_size);
  return [file, known = no_size ? 0 : size, total = std::size_t{0}]() mutable {
    std::string piece(kPieceBytes, '\0');
    const ssize_t count = read(file->get(), piece.data(), piece.size());
    const int error = errno;
    throw_if_cancelled();
    if (count < 0) throw InputError{"cannot read it", std::strerror(error)};
    piece.resize(static_cast<std::size_t>(count));
    total += piece.size();
    if (std::max<std::uintmax_t>(known, total) > kLargestFileBytes) {
      throw InputError{fmt::format("larger than the limit of {} MiB", kLargestFileBytes >> 20U)};
    }
    return piece;
  };
}

std::string read_file(const fs::path& path) {
  const auto next_piece = read_in_pieces(path);
  std::string content;
  std::error_code no_size;
  if (const auto size = fs::file_size(path, no_size); size <= kLargestFileBytes) content.reserve(size);
  try {
    for (std::string piece; !(piece = next_piece()).empty();) content += piece;
  } catch (const InputError& error) {
    throw InputError{path.string(), error.what()};
  }
  return content;
}

std::string bytes_if_present(const fs::path& path) {
  return fs::exists(path) ? read_file(path) : "";
}

std::string start_of(const fs::path& path, std::size_t bytes) {
  std::string start(bytes, '\0');
  std::ifstream file{path};
  start.resize(static_cast<std::size_t>(file.read(start.data(), std::ssize(start)).gcount()));
  return start;
}

bool have_same_bytes(const fs::path& one, const fs::path& other) {
  std::error_code absent;
  const std::uintmax_t size = fs::file_size(one, absent);
  if (absent || size != fs::file_size(other, absent)) return false;
  std::ifstream first{one};
  std::ifstream second{other};
  std::string ours;
  std::string theirs;
  for (std::uintmax_t left = size; left > 0; left -= ours.size()) {
    ours.resize(std::min<std::uintmax_t>(left, kPieceBytes));
    theirs.resize(ours.size());
    if (!first.read(ours.data(), std::ssize(ours)) || !second.read(theirs.data(), std::ssize(theirs)) ||
        ours != theirs)
      return false;
  }
  return true;
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  if (!fs::is_directory(folder)) return files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator{folder}) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> json_files_in(const fs::path& folder) {
  std::vector<fs::path> files = files_in(folder);
  std::erase_if(files, [](const fs::path& file) { return file.extension() != ".json"; });
  return files;
}

Draft::Draft(const fs::path& path, std::string_view content)
    : path_(path),
      target_(fs::exists(path) ? fs::canonical(path) : path),  // keeps a symbolic link
      name_(target_.parent_path() /
            fmt::format(".kernelgate-{}-{}.tmp", getpid(), digest(target_.string()))) {
  // A file without a name cannot be left behind by a kill.
  file_.reset(open(create_folder(target_.parent_path()).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  if (file_.get() < 0) {
    file_.reset(open(name_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    is_named_ = true;
  }
  try {
    if (file_.get() < 0) throw failure(path, "write it");
    write_all(file_, content, path);
    if (fs::exists(target_)) fchmod(file_.get(), static_cast<mode_t>(fs::status(target_).permissions()));
    if (fsync(file_.get()) != 0) throw failure(path, "write it");
  } catch (...) {
    unlink(name_.c_str());
    throw;
  }
}

Draft::~Draft() {
  unlink(name_.c_str());
}

void Draft::commit() {
  const std::string opened = fmt::format("/proc/self/fd/{}", file_.get());
  is_named_ = is_named_ || linkat(AT_FDCWD, opened.c_str(), AT_FDCWD, name_.c_str(), AT_SYMLINK_FOLLOW) == 0;
  if (!is_named_ || rename(name_.c_str(), target_.c_str()) != 0) throw failure(path_, "write it");
}

void write_file(const fs::path& path, std::string_view content) {
  if (!is_stream(path)) {
    Draft{path, content}.commit();
    return;
  }
  const Descriptor device{open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC)};
  if (device.get() < 0) throw failure(path, "write it");
  write_all(device, content, path);
}

void discard_file(const fs::path& path) {
  std::error_code absent;
  if (is_stream(path) || !fs::exists(path, absent)) return;
  // Through a link the file is emptied, so that the link still leads to the next one.
  if ((fs::is_symlink(path) ? truncate(path.c_str(), 0) : unlink(path.c_str())) != 0 && errno != ENOENT) {
    throw failure(path, "remove it");
  }
}

void remove_tree(const fs::path& folder) {
  std::error_code error;
  fs::remove_all(folder, error);
  if (!error) return;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator{folder}) {
    if (!entry.is_symlink() && entry.is_directory())
      fs::permissions(entry, fs::perms::owner_all, fs::perm_options::add);
  }
  fs::remove_all(folder);
}

std::string shown_path(const fs::path& path) {
  const fs::path relative = fs::absolute(path).lexically_normal().lexically_relative(fs::current_path());
  return relative.empty() || *relative.begin() == ".." ? path.string() : relative.string();
}

FolderLock::FolderLock(const fs::path& folder)
    : folder_(open(create_folder(folder).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (folder_.get() >= 0 && flock(folder_.get(), LOCK_EX) == 0) return;
  if (errno == EINTR) throw_if_cancelled();
  throw failure(folder, "lock the folder");
}

TemporaryFolder::TemporaryFolder() {
  std::string name = (fs::temp_directory_path() / "kernelgate-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw failure(fs::temp_directory_path(), "make a folder there");
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

bool has_no_room(const fs::path& folder) {
  try {
    // Tried rather than asked, because a quota does not show in the free space.
    const Draft trial{folder / "trial", std::string(kPieceBytes, ' ')};
    return false;
  } catch (const InputError&) {
    return true;
  }
}

}  // namespace kg::gate
