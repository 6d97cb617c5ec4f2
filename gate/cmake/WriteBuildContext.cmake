# Run at each build. Rewrites OUTPUT only when the commit changed, so that nothing relinks otherwise.

if(DEFINED ENV{KERNELGATE_COMMIT})
  set(commit "$ENV{KERNELGATE_COMMIT}")
else()
  # Not git describe --dirty, which rewrites the index.
  set(git git --no-optional-locks -C "${SOURCE_DIR}")
  execute_process(COMMAND ${git} rev-parse --verify --quiet HEAD
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND ${git} status --porcelain --untracked-files=no --ignore-submodules=untracked
                  OUTPUT_VARIABLE edits ERROR_QUIET)
  if(commit AND NOT edits STREQUAL "")
    string(APPEND commit -dirty)
  endif()
endif()
if(NOT commit)
  set(commit unknown)
endif()

file(CONFIGURE OUTPUT "${OUTPUT}" @ONLY CONTENT [=[
#include <benchmark/benchmark.h>

[[maybe_unused]] static const bool kAdded = [] {
  benchmark::AddCustomContext("commit", R"kg(@commit@)kg");
  benchmark::AddCustomContext("toolkit_version", R"kg(@TOOLKIT@)kg");
  benchmark::AddCustomContext("compiler_flags", R"kg(@FLAGS@)kg");
  return true;
}();
]=])
