// A project may reach what lies beside its checkout by a relative path, such as ../sdk.
#pragma once

#include "builds/differences.hpp"

namespace kg::gate {

// Every NAME of a "../NAME" in a checkout's files.
std::set<std::string> names_after_dots(const std::filesystem::path& checkout);

// What lies beside the user's checkout, for another checkout whose files have those names after dots.
class Neighbours {
 public:
  Neighbours(const Workspace& own, const Folders& other, const std::set<std::string>& named);

  // One that the project uses may be written to, so it is copied if it is small. The others are links.
  void give() const;
  // Adds those of the links that are missing.
  void link() const;

  // Of each file, folder and link that the project uses.
  [[nodiscard]] const LocalFiles::Stamps& stamps() const { return stamps_; }
  // One that has come, gone or changed since, and that the other side does not make for itself. Or "".
  [[nodiscard]] std::string change_since(const LocalFiles::Stamps& before) const;

 private:
  [[nodiscard]] std::filesystem::path place_of(const std::filesystem::path& original) const;

  std::filesystem::path ours_;
  std::filesystem::path theirs_;
  std::vector<std::filesystem::path> to_copy_;  // a folder comes before what it holds
  std::vector<std::filesystem::path> to_link_;
  LocalFiles::Stamps stamps_;
};

}  // namespace kg::gate
