// Reading and writing whole files.
#pragma once

#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace kg::gate {

// Bad usage, or a file that cannot be read or written: exit code 2. The message names the file and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(std::string_view place, std::string_view cause)
      : std::runtime_error(std::string{place} + ": " + std::string{cause}) {}
};

inline constexpr std::size_t kLargestFileBytes = std::size_t{256} << 20U;

std::string read_file(const std::filesystem::path& path);

// Afterwards the file holds all of its old content or all of the new, even if the process is killed or the
// disk is full. Creates the folder. A pipe or a device, such as /dev/stdout, is written directly.
void write_file(const std::filesystem::path& path, std::string_view content);

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int descriptor) : descriptor_(descriptor) {}
  ~Descriptor() { close(); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] int get() const { return descriptor_; }
  void close();

 private:
  int descriptor_;
};

// Makes writers in one folder take turns. The lock ends with the scope, or with the process.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);

 private:
  Descriptor folder_;
};

}  // namespace kg::gate
