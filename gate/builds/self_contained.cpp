#include "builds/self_contained.hpp"

#include <algorithm>
#include <array>
#include <future>
#include <span>

#include "builds/fingerprints.hpp"
#include "model/text.hpp"
#include "support/process.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

template <class Patterns>
bool matches_any(const Patterns& patterns, std::string_view name) {
  return std::ranges::any_of(patterns, [&](const char* pattern) { return matches(pattern, name); });
}

// These read a project's files only through the functions in kFileFunctions. Any other library may do so
// through any of its functions, as NVRTC, HDF5 and Python do.
constexpr std::array kKnownLibraries{"c",
                                     "m",
                                     "mvec",
                                     "dl",
                                     "rt",
                                     "pthread",
                                     "atomic",
                                     "gcc",
                                     "gcc_s",
                                     "stdc++",
                                     "stdc++fs",
                                     "c++",
                                     "c++abi",
                                     "gomp",
                                     "omp",
                                     "cuda",
                                     "cudart*",
                                     "cudadevrt",
                                     "culibos",
                                     "cublas*",
                                     "cufft",
                                     "cufft_static*",
                                     "curand*",
                                     "cusolver*",
                                     "cusparse*",
                                     "cudnn*",
                                     "cutensor*",
                                     "nccl*",
                                     "cupti*",
                                     "nvToolsExt",
                                     "nvidia-ml",
                                     "gtest",
                                     "gtest_main",
                                     "gmock",
                                     "gmock_main",
                                     "benchmark",
                                     "benchmark_main",
                                     "nvbench",
                                     "fmt",
                                     "fmtd",
                                     "elf",
                                     "kernelgate_*"};

constexpr std::array kFileFunctions{
    // The C library, with the names that large files and _FORTIFY_SOURCE give its functions
    "open", "open64", "openat*", "__open*", "fopen*", "freopen*", "_IO_*open*", "opendir", "scandir*", "glob",
    "glob64", "wordexp", "ftw*", "nftw*", "fts*_open", "stat", "stat64", "statx", "lstat*", "fstatat*",
    "__*xstat*", "access", "faccessat", "eaccess", "euidaccess", "readlink*", "__readlink*", "realpath",
    "__realpath*", "canonicalize_file_name", "dlmopen", "system", "popen", "execl*", "execv*", "fexecve",
    "posix_spawn*", "syscall", "connect",
    // The C++ library and fmt
    "*basic_filebuf*", "*basic_ifstream*", "*basic_fstream*", "*__basic_file*", "*St*10filesystem*",
    "_ZN3fmt*4fileC*", "_ZN3fmt*13buffered_fileC*",
    // The CUDA driver and runtime
    "cuModuleLoad", "cuLinkAddFile*", "cuLibraryLoadFromFile", "cudaLibraryLoadFromFile",
    // An object for link-time optimisation, whose calls nm could not read
    "__gnu_lto_slim"};

// A project may build one of the known libraries itself. Their targets, and how their symbols start.
constexpr std::array<std::pair<const char*, const char*>, 6> kFrameworks{{{"kernelgate_*", "*"},
                                                                          {"gtest", "_ZN7testing*"},
                                                                          {"gmock*", "_ZN7testing*"},
                                                                          {"benchmark", "_ZN9benchmark*"},
                                                                          {"nvbench", "_ZN7nvbench*"},
                                                                          {"fmt", "_ZN3fmt*"}}};

bool is_defined_by_a_framework(const std::string& object, const std::string& symbol) {
  return std::ranges::any_of(kFrameworks, [&](const auto& framework) {
    return matches(framework.second, symbol) &&
           matches("*CMakeFiles/" + std::string{framework.first} + ".dir/*", object);
  });
}

// NVTX, which CUB and Thrust include, loads a profiler if a variable names one.
bool loads_only_for_nvtx(const fs::path& object) {
  std::string function;
  std::size_t in_nvtx = 0;
  std::size_t in_all = 0;
  const auto lists = [&](std::vector<std::string> arguments, const std::function<void()>& on_reference) {
    arguments.insert(arguments.end(), {"--reloc", object});
    const auto take = [&](const std::string& line) {
      if (line.ends_with(">:")) function = line;
      if (matches("*R_*dlopen*", line)) on_reference();
    };
    return execute({.arguments = arguments, .output = Output::data, .on_line = take}).ok();
  };
  if (!lists({"objdump"}, [&] { ++in_all; })) return false;
  if (!lists({"objdump", "--disassemble"}, [&] { in_nvtx += matches("*<nvtx*", function) ? 1U : 0U; }))
    return false;
  return in_all != 0 && in_all == in_nvtx;
}

// "cublas" for -lcublas, libcublas.a and libcublas.so.12. "" for a word that names no library.
std::string library_named_by(const std::string& word) {
  if (word.starts_with("-l") && word != "-lineinfo") return word.substr(2);
  const std::string file = fs::path{word}.filename();
  if (word.starts_with('-') ||
      (!file.ends_with(".a") && !file.ends_with(".so") && file.find(".so.") == std::string::npos))
    return "";
  const std::string name = file.substr(0, file.find('.'));
  return name.starts_with("lib") ? name.substr(3) : name;
}

std::vector<std::string> objects_linked_by(const std::vector<const NinjaStep*>& steps) {
  std::vector<std::string> objects;
  for (const NinjaStep* step : steps) {
    if (!is_link_step(*step)) continue;
    std::ranges::copy_if(step->inputs, std::back_inserter(objects),
                         [](const std::string& input) { return input.ends_with(".o"); });
  }
  return objects;
}

}  // namespace

void SelfContained::read_ahead(const std::vector<std::string>& targets) {
  std::vector<std::string> objects;
  for (const std::string& target : targets)
    std::ranges::move(objects_linked_by(graph_.steps_behind(target)), std::back_inserter(objects));
  read_symbols(objects);
}

std::string SelfContained::objection(const std::string& target) {
  const std::vector<const NinjaStep*> steps = graph_.steps_behind(target);
  if (graph_.empty()) return "only a build by Ninja says what went into it";
  if (steps.empty()) return "this build does not compile it";
  for (const NinjaStep* step : steps) {
    if (!is_link_step(*step)) continue;
    for (const auto& [variable, value] : step->variables) {
      if (!variable.starts_with("LINK_") && variable != "FLAGS") continue;
      for (const std::string& word : command_words(folders_.marked(value))) {
        const NinjaStep* maker = graph_.step_for(graph_.path_of(folders_.unmarked(word)));
        if (maker != nullptr && is_link_step(*maker)) continue;
        if (word.starts_with("-L") && (has_mark(word) || !word.starts_with("-L/")) && word != "-L")
          return "it takes libraries from " + folders_.unmarked(word.substr(2));
        if (const std::string library = library_named_by(word);
            !library.empty() && !matches_any(kKnownLibraries, library))
          return "it links the library " + library;
      }
    }
  }
  const std::vector<std::string> objects = objects_linked_by(steps);
  read_symbols(objects);
  for (const std::string& object : objects) {
    if (!objections_.at(object).empty()) return objections_.at(object);
  }
  return "";
}

std::set<std::string> SelfContained::those_that_may_open_files(const std::vector<std::string>& objects) {
  read_symbols(objects);
  std::set<std::string> found;
  for (const std::string& object : objects) {
    if (!objections_.at(object).empty()) found.insert(object);
  }
  return found;
}

void SelfContained::read_symbols(const std::vector<std::string>& objects) {
  constexpr std::size_t kObjectsAtOnce = 200;
  std::vector<std::string> unread;
  std::ranges::copy_if(objects, std::back_inserter(unread),
                       [&](const std::string& object) { return objections_.try_emplace(object).second; });
  const std::size_t cores = core_count();
  const std::size_t size = std::min(unread.size() / cores + 1, kObjectsAtOnce);
  for (std::span rest{unread}; !rest.empty();) {
    std::vector<std::future<Objections>> readers;
    while (readers.size() < cores && !rest.empty()) {
      const std::span batch = rest.first(std::min(size, rest.size()));
      rest = rest.subspan(batch.size());
      readers.push_back(std::async(std::launch::async, [this, batch] { return objections_to(batch); }));
    }
    for (std::future<Objections>& reader : readers) {
      for (const auto& [object, objection] : reader.get()) objections_[object] = objection;
    }
  }
}

SelfContained::Objections SelfContained::objections_to(std::span<const std::string> batch) const {
  Objections objections;
  std::set<std::string> frameworks;
  std::set<std::string> loaders;
  // Each line is "OBJECT: SYMBOL TYPE ...".
  const auto take = [&](const std::string& line) {
    const std::size_t start = line.rfind(": ") + 2;
    const std::size_t end = line.find(' ', start);
    const char type = end == std::string::npos ? ' ' : line[end + 1];
    if (type != 'T' && type != 'U' && type != 'w' && type != 'C') return;
    const std::string object = line.substr(0, start - 2);
    const std::string symbol = line.substr(start, end - start);
    if (type == 'T' && is_defined_by_a_framework(object, symbol)) frameworks.insert(object);
    if (symbol == "dlopen") loaders.insert(object);
    if (type != 'T' && matches_any(kFileFunctions, symbol))
      objections[object] = "it calls " + (symbol.starts_with("_Z") ? "a file function of C++" : symbol);
  };
  Command command{.arguments = {"nm", "--portability", "--print-file-name", "--extern-only", "--"},
                  .limit = std::chrono::minutes{10},
                  .output = Output::data,
                  .directory = folders_.build(),
                  .on_line = take};
  command.arguments.insert(command.arguments.end(), batch.begin(), batch.end());
  const bool is_read = execute(command).ok();
  for (const std::string& object : batch) {
    if (loaders.contains(object) && !frameworks.contains(object) &&
        !loads_only_for_nvtx(graph_.path_of(object)))
      objections[object] = "it calls dlopen";
    if (!is_read) objections[object] = "nm cannot read its objects";
    if (frameworks.contains(object)) objections[object].clear();
  }
  return objections;
}

}  // namespace kg::gate
