#include "formats/suite.hpp"

#include "formats/cmake_cache.hpp"
#include "formats/json.hpp"
#include "model/text.hpp"

namespace kg::gate {
namespace {

using Strings = std::vector<std::string>;

Program read_program(const Json& json, const Json& definitions) {
  Program program{.name = field<std::string>(json, "name"),
                  .target = field<std::string>(json, "target", ""),
                  .command = field<Strings>(json, "command"),
                  .baselines = field<std::string>(json, "baselines"),
                  .gpus = field<std::size_t>(json, "gpus", 1),
                  .timeout_s = field<double>(json, "timeout_s", 600),
                  .trace = {.name = field<std::string>(json, "name")},
                  .build = field<Strings>(json, "build", {}),
                  .install = field<Strings>(json, "install", {})};
  if (field<bool>(json, "nvbench", false)) program.harness = Harness::nvbench;
  if (field<bool>(json, "pytest", false)) program.harness = Harness::pytest;
  if (field<bool>(json, "any_command", false)) program.harness = harness_of(program.command);
  if (const Json& test = member(definitions, program.name); !test.is_null()) {
    program.directory = field<std::string>(test, "directory");
    program.environment = {parse_cmake_list(field<std::string>(test, "environment")),
                           parse_cmake_list(field<std::string>(test, "environment_modification"))};
    program.is_defined = true;
  }
  if (const Json& trace = member(json, "trace"); !trace.is_null()) {
    program.harness = Harness::tracer;
    program.trace = {program.name, field<Strings>(trace, "ranges"), field<Strings>(trace, "skip"),
                     field<std::size_t>(trace, "warmup")};
    program.directory = field<std::string>(trace, "directory");
  }
  if (program.command.empty()) throw InputError{program.name, "its command is empty"};
  return program;
}

}  // namespace

Suite parse_suite(std::string bytes, const std::string& file) {
  const Json json = parse_json(std::move(bytes), file);
  return within(file, [&] {
    check_format({{"kind", "suite"}, {"format", field<Json>(json, "format")}}, "suite", 1);
    Suite suite{
        .binary_dir = field<std::string>(json, "binary_dir", ""),
        .source_dir = field<std::string>(json, "source_dir"),
        .gpu = field<std::string>(json, "gpu"),
        .allow_newer_gpu = field<bool>(json, "allow_newer_gpu", false),
        .uses_kit = field<bool>(json, "uses_kit", !field<std::string>(json, "toolkit_version", "").empty()),
        .toolkit_version = field<std::string>(json, "toolkit_version", ""),
        .compiler_flags = field<std::string>(json, "compiler_flags", ""),
        .kernelgate = field<std::string>(json, "kernelgate", ""),
        .cmake = field<std::string>(json, "cmake", "cmake"),
        .ctest = field<std::string>(json, "ctest", "ctest"),
        .generator = field<std::string>(json, "generator", "Ninja"),
        .dependency_dir = field<std::string>(json, "dependency_dir", ""),
        .installs_as_it_builds = field<bool>(json, "installs_as_it_builds", false),
        .preset = field<std::string>(json, "preset", ""),
        .given = lines_of(field<std::string>(json, "given", ""), ' '),
        .resource_baselines = field<std::string>(json, "resource_baselines", ""),
        .objects = field<Strings>(json, "objects", {})};
    for (const Json& program : member(json, "programs")) {
      suite.programs.push_back(read_program(program, member(json, "definitions")));
    }
    for (const Json& test : member(json, "tests")) {
      const auto target = field<std::string>(test, "target");
      suite.test_programs[target] = field<std::string>(test, "program");
      if (field<bool>(test, "sanitize", false)) suite.sanitized.push_back(target);
      if (field<bool>(test, "lacks_sanitize", false)) suite.unsanitized.insert(suite.test_programs[target]);
    }
    suite.sanitized_patterns = field<Strings>(json, "sanitized_tests", {});
    return suite;
  });
}

}  // namespace kg::gate
