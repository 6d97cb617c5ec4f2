// The files in which two checkouts and their builds differ. They are compared on the disk, so no setting of
// git's can hide one.
#pragma once

#include "builds/local_files.hpp"

namespace kg::gate {

// The user's checkout and its build.
struct Workspace {
  explicit Workspace(const Suite& of)
      : suite(of), folders(of), graph(of.build_dir), local(of, folders, graph) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() = default;

  const Suite& suite;
  Folders folders;
  BuildGraph graph;
  LocalFiles local;
};

bool differs(const std::filesystem::path& own, const std::filesystem::path& other);

// The edited, new and deleted files, those of submodules too, from the repository's top.
std::vector<std::filesystem::path> differing_sources(const Workspace& own, const Folders& other);

}  // namespace kg::gate
