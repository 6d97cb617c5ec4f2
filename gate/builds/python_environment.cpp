#include "builds/python_environment.hpp"

#include <algorithm>

#include "builds/checkout.hpp"
#include "builds/environment.hpp"
#include "builds/options.hpp"
#include "model/text.hpp"
#include "support/git.hpp"
#include "support/progress.hpp"
#include "support/watch.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

struct Python {
  std::string version;
  std::vector<std::string> sites;  // the folders of its packages
  bool has_pip = false;
};

Python ask(const Program& program) {
  const std::string& python = program.command.front();
  constexpr const char* kScript =
      "import importlib.util, site, sys\n"
      "sites = [*site.getsitepackages(), site.getusersitepackages()]\n"
      "print(repr((sys.executable, sys.version)), importlib.util.find_spec('pip') is not None,\n"
      "      *(folder for folder in sys.path if folder in sites), sep='\\n')";
  const Exit exit =
      execute({.arguments = {python, "-c", kScript}, .inherited = program.variables, .output = Output::data});
  const std::vector<std::string> lines = lines_of(exit.output);
  if (!exit.ok() || lines.size() < 2) throw InputError{python, exit.describe()};
  return {lines[0], {lines.begin() + 2, lines.end()}, lines[1] == "True"};
}

// The files that git does not ignore, from the repository's top. An ignored one may be left from an earlier
// build, which setuptools would take for finished work.
std::set<fs::path> sources_of(const Workspace& own) {
  const fs::path& top = own.folders.repository();
  std::set<fs::path> names;
  for (fs::path& name : list_files(top, GitFiles::tracked)) names.insert(std::move(name));
  for (const fs::path& file : own.local.added()) names.insert(file.lexically_relative(top));
  return names;
}

// pip builds in the tree that it is given, and would leave its files in the user's.
Folders copy_sources(const Workspace& own, const std::set<fs::path>& sources, const fs::path& scratch) {
  const fs::path& top = own.folders.repository();
  // A version is often read from git.
  if (!resolve_commit(top, "HEAD").empty()) return copy_work_tree(own, scratch, LocalFiles::Which::essential);
  Folders copy = own.folders.copy_in(scratch);
  for (const fs::path& name : sources) {
    fs::create_directories((copy.repository() / name).parent_path());
    fs::copy(top / name, copy.repository() / name, fs::copy_options::copy_symlinks);
  }
  return copy;
}

std::string describe(const Python& python) {
  std::set<std::string> packages;
  for (const std::string& site : python.sites) {
    std::error_code absent;
    for (const fs::path& entry : fs::directory_iterator{site, absent}) {
      if (entry.extension() == ".dist-info") packages.insert(entry.string() + stamp_of(entry / "RECORD"));
    }
  }
  return python.version + join({packages.begin(), packages.end()}, "\n");
}

// All but the content of the sources that shapes an installation.
std::string key_for(const Program& program, const Python& python, const std::set<fs::path>& sources) {
  std::string all =
      describe(python) + build_variables({"TORCH_*", "PIP_*", "SKBUILD_*", "CMAKE_ARGS", "CUDA_HOME"});
  // An argument may be a wheel that is built or kept elsewhere.
  for (const std::string& word : program.install)
    all += '\n' + word + (word.starts_with('/') ? stamp_of(word) : "");
  for (const fs::path& name : sources) all += '\n' + name.string();
  return digest(all);
}

// A record is the key, and then each file that was read with its digest. Each ends in a zero byte.
std::string record_of(const std::string& key, const std::set<fs::path>& read, const fs::path& top) {
  std::string record = key + '\0';
  for (const fs::path& name : read) {
    std::error_code absent;
    const fs::path file = top / name;
    const bool is_small = fs::file_size(file, absent) <= kLargestCopiedFile;
    record += name.string() + '\0' + (is_small ? digest(read_file(file)) : stamp_of(file)) + '\0';
  }
  return record;
}

bool is_current(const std::string& record, const std::string& key, const fs::path& top) {
  const std::vector<std::string> words = lines_of(record, '\0');
  std::set<fs::path> read;
  for (std::size_t i = 1; i < words.size(); i += 2) read.insert(words[i]);
  return record == record_of(key, read, top);
}

// Such an installation copies nothing, and leads to the sources.
bool has_an_editable_package(const fs::path& packages) {
  return std::ranges::any_of(fs::directory_iterator{packages}, [](const fs::path& entry) {
    return entry.extension() == ".egg-link" ||
           (entry.extension() == ".dist-info" &&
            matches(R"(*"editable": true*)", bytes_if_present(entry / "direct_url.json")));
  });
}

// Returns the folder of its packages.
fs::path make_environment(const fs::path& folder, const std::string& command, const Python& python) {
  std::vector<std::string> arguments{command, "-m", "venv", folder};
  if (python.has_pip) arguments.emplace_back("--without-pip");
  if (const Exit exit = execute({.arguments = arguments, .limit = std::chrono::minutes{10}}); !exit.ok())
    throw InputError{command + " -m venv", exit.describe()};
  fs::path packages = fs::directory_iterator{folder / "lib"} -> path() / "site-packages";
  // --system-site-packages would pass over the packages of an active environment.
  write_file(packages / "~shared.pth", join(python.sites, "\n") + '\n');  // read last, by its name
  return packages;
}

}  // namespace

std::string describe_python(const Program& program) {
  try {
    return describe(ask(program));
  } catch (const InputError&) {
    return "";  // running it will tell what is wrong
  }
}

Exit install_environment(const Suite& suite, const Program& program, Command how) {
  const Workspace own{suite};
  const fs::path& top = own.folders.repository();
  const fs::path folder = python_folder(suite, program.name);
  const Python python = ask(program);
  const std::set<fs::path> sources = sources_of(own);
  const std::string key = key_for(program, python, sources);
  if (is_current(bytes_if_present(folder / "installed"), key, top)) return {.code = 0};

  progress("installing the packages of " + program.name);
  discard_file(folder / "installed");
  for (const char* part : {kEnvironmentFolder, "sources"}) remove_tree(folder / part);
  fs::remove(folder / kPackagesLink);
  const fs::path packages = make_environment(folder / kEnvironmentFolder, program.command.front(), python);
  const Folders copy = copy_sources(own, sources, folder / "sources");

  how.arguments = {folder / kEnvironmentFolder / "bin/python",
                   "-m",
                   "pip",
                   "install",
                   "--disable-pip-version-check",
                   "--quiet"};
  for (const std::string& word : program.install) {
    const bool is_built = own.folders.is_in_build(own.folders.real(word));
    if (word != "-e" && word != "--editable")
      how.arguments.push_back(is_built ? word : own.folders.moved(word, copy));
  }
  how.directory = own.folders.moved(fs::current_path(), copy);
  // pip would take a package that it finds there for an installed one.
  how.inherited = {{"PYTHONPATH", std::nullopt}};
  std::vector<fs::path> copies;
  copies.reserve(sources.size());
  for (const fs::path& name : sources) copies.push_back(copy.repository() / name);
  Watch watch{copies};
  Exit exit = execute(how);
  if (!exit.ok()) return exit;

  std::set<fs::path> read = sources;
  if (!has_an_editable_package(packages)) {
    std::erase_if(read,
                  [&](const fs::path& name) { return !watch.opened().contains(copy.repository() / name); });
  }
  const std::string record = record_of(key, read, copy.repository());
  if (!has_an_editable_package(packages)) remove_tree(folder / "sources");
  fs::create_directory_symlink(packages.lexically_relative(folder), folder / kPackagesLink);
  write_file(folder / "installed", record);
  return exit;
}

}  // namespace kg::gate
