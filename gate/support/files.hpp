// Reading and writing whole files. Every failure is an InputError that names the file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/error.hpp"

namespace kg::gate {

inline constexpr std::size_t kLargestFileBytes = std::size_t{256} << 20U;

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int descriptor) : descriptor_(descriptor) {}
  ~Descriptor() { reset(); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] int get() const { return descriptor_; }
  // Closes what it holds, and takes the other.
  void reset(int descriptor = -1);

 private:
  int descriptor_;
};

std::string read_file(const std::filesystem::path& path);
std::string bytes_if_present(const std::filesystem::path& path);
// Its first bytes; "" if it cannot be read.
std::string start_of(const std::filesystem::path& path, std::size_t bytes);
// Of any size. False if one cannot be read.
bool have_same_bytes(const std::filesystem::path& one, const std::filesystem::path& other);
// Each call of the result gives the next piece, and "" at the end. Its errors do not name the file.
std::function<std::string()> read_in_pieces(const std::filesystem::path& path);

// Every file at or below `folder`, sorted.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);
std::vector<std::filesystem::path> json_files_in(const std::filesystem::path& folder);

// A file's next content, written in full but not yet in its place.
class Draft {
 public:
  // Creates the folder.
  Draft(const std::filesystem::path& path, std::string_view content);
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path
      name_;  // of the draft, which has none until the commit if the file system allows that
  Descriptor file_{-1};
  bool is_named_ = false;
};

// Afterwards the file holds all of its old content or all of the new, even if the process is killed or the
// disk is full. A pipe or a device, such as /dev/stdout, is written directly.
void write_file(const std::filesystem::path& path, std::string_view content);

// Removes what write_file would replace.
void discard_file(const std::filesystem::path& path);

// A folder with all that is in it, also where a tool has made that read-only.
void remove_tree(const std::filesystem::path& folder);

// Relative to the current folder, if it is inside it.
std::string shown_path(const std::filesystem::path& path);

// Makes writers in one folder take turns. The lock ends with the scope, or with the process.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);

 private:
  Descriptor folder_;
};

// Whether a program that wrote there may have found no room.
bool has_no_room(const std::filesystem::path& folder);

// Removed with its contents at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool is_full() const { return has_no_room(path_); }

 private:
  std::filesystem::path path_;
};

}  // namespace kg::gate
